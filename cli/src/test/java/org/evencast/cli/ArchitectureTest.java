package org.evencast.cli;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.properties.HasModifiers;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.HashSet;
import java.util.Set;
import org.evencast.common.files.CrashPoints;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .importPackages(
              "org.evencast.api",
              "org.evencast.fec",
              "org.evencast.server",
              "org.evencast.client",
              "org.evencast.relay",
              "org.evencast.common");

  private static final String[] CORE = {
    "..server.core..",
    "..client.core..",
    "..common.wire..",
    "..common.util..",
    "..common.amt..",
    "..relay.core.."
  };

  @Test
  void theCoreTouchesNoSocketsDatabaseFilesThreadsOrClocks() {
    noClasses()
        .that()
        .resideInAnyPackage(CORE)
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            "(io\\.netty\\.(channel|buffer)|java\\.(sql|nio\\.file|nio\\.channels|util\\.concurrent)"
                + "|org\\.evencast\\.common\\.(net|db|files|http|threads))\\.(?!Addresses$|GroupAddress$).*"
                + "|java\\.(io\\..*File|net\\..*Socket$|lang\\.Thread|time\\.(Clock|Instant)).*")
        .orShould()
        .callMethod(System.class, "nanoTime")
        .orShould()
        .callMethod(System.class, "currentTimeMillis")
        .check(PRODUCT);
  }

  @Test
  void serverAndClientDoNotKnowEachOther() {
    forbid("org.evencast.server..", "org.evencast.client..");
    forbid("org.evencast.client..", "org.evencast.server..");
  }

  @Test
  void noInternalTypeShowsThroughTheApi() {
    Set<JavaClass> shown = new HashSet<>();
    for (JavaClass type : PRODUCT.getPackage("org.evencast.api").getClassesInPackageTree()) {
      if (isVisible(type)) {
        type.getSuperclass().ifPresent(parent -> shown.addAll(parent.getAllInvolvedRawTypes()));
        type.getInterfaces().forEach(parent -> shown.addAll(parent.getAllInvolvedRawTypes()));
        type.getMembers().stream()
            .filter(ArchitectureTest::isVisible)
            .forEach(member -> shown.addAll(member.getAllInvolvedRawTypes()));
        type.getCodeUnits().stream()
            .filter(ArchitectureTest::isVisible)
            .forEach(code -> shown.addAll(code.getExceptionTypes()));
      }
    }
    assertThat(shown)
        .isNotEmpty()
        .allMatch(
            type ->
                type.isPrimitive()
                    || type.getPackageName().startsWith("java.")
                    || (type.getPackageName().equals("org.evencast.api") && isVisible(type)));
  }

  @Test
  void theLibraryLeavesTheProcessAndTheLogToItsHost() {
    noClasses()
        .that()
        .doNotBelongToAnyOf(CrashPoints.class)
        .should()
        .callMethodWhere(
            describe(
                "it ends or changes the whole process",
                call ->
                    call.getTarget()
                        .getFullName()
                        .matches(
                            "java\\.lang\\.(System|Runtime|Thread)\\.(exit|halt|addShutdownHook"
                                + "|setProperty|setDefaultUncaughtExceptionHandler)\\(.*")))
        .orShould()
        .dependOnClassesThat()
        .resideInAPackage("ch.qos.logback..")
        .check(PRODUCT);
  }

  private static boolean isVisible(HasModifiers part) {
    return part.getModifiers().contains(JavaModifier.PUBLIC)
        || part.getModifiers().contains(JavaModifier.PROTECTED);
  }

  private static void forbid(String from, String to) {
    noClasses()
        .that()
        .resideInAPackage(from)
        .should()
        .dependOnClassesThat()
        .resideInAPackage(to)
        .check(PRODUCT);
  }
}
