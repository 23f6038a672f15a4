package org.evencast.cli;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaCall;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.properties.HasModifiers;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.evencast.common.files.CrashPoints;
import org.evencast.common.host.HostClock;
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
              "org.evencast.reception",
              "org.evencast.wire",
              "org.evencast.common");

  private static final String[] CORE = {
    "..server.core..",
    "..server.adapt..",
    "..server.queue..",
    "..client.core..",
    "org.evencast.wire..",
    "..common.util..",
    "..reception.amt..",
    "..relay.core.."
  };

  /**
   * All of both daemons, but for what the simulator does without: kernel events, the look at NFS
   * exports, and the command that sends once.
   */
  private static final DescribedPredicate<JavaClass> ARE_SIMULATED =
      describe(
          "are part of a daemon",
          type ->
              type.getName().matches("org\\.evencast\\.(server|client)\\..*")
                  && !type.getName()
                      .matches(".*\\.(Inotify\\w*|SharedDisks|oneoff\\.\\w+)(\\$.*)?"));

  @Test
  void theCoreTouchesNoSocketsDatabaseFilesThreadsOrClocks() {
    noClasses()
        .that()
        .resideInAnyPackage(CORE)
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            "(io\\.netty\\.(channel|buffer)|java\\.(sql|nio\\.file|nio\\.channels|util\\.concurrent)"
                + "|org\\.evencast\\.common\\.(net|db|files|host|http|threads))\\.(?!Addresses$|AddressBlock$|GroupAddress$).*"
                + "|java\\.(io\\..*File|net\\..*Socket$|lang\\.Thread|time\\.(Clock|Instant)).*")
        .orShould()
        .callMethod(System.class, "nanoTime")
        .orShould()
        .callMethod(System.class, "currentTimeMillis")
        .check(PRODUCT);
  }

  @Test
  void theDaemonsTakeClockThreadsSocketsAndDiskFromTheirHost() {
    noClasses()
        .that(ARE_SIMULATED)
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            "java\\.lang\\.(Thread|ProcessBuilder)|java\\.io\\.File|java\\.nio\\.file\\.FileSystems"
                + "|java\\.util\\.concurrent\\.(.*ExecutorService|Executors|Thread.*|locks\\.LockSupport)"
                + "|org\\.evencast\\.common\\..*\\.(SystemHost|SystemClock|Threads|Linux|Netty.*)")
        .orShould()
        .callCodeUnitWhere(
            isOneOf(
                "System\\.(nanoTime|currentTimeMillis)\\(.*",
                "Instant\\.now\\(\\)",
                "Path\\.of\\(.*",
                "URL\\.openConnection\\(.*",
                "\\w*Random\\.<init>\\(\\)",
                "CompletableFuture\\.(delayedExecutor|orTimeout|completeOnTimeout)\\(.*",
                "CompletableFuture\\.\\w+Async\\([^,]*\\)"))
        .check(PRODUCT);
  }

  @Test
  void theDaemonsNeverWaitForAFuture() {
    noClasses()
        .that(ARE_SIMULATED)
        .should()
        .callCodeUnitWhere(
            isOneOf(
                "\\w*Future\\w*\\.(join|get)\\(.*",
                "Semaphore\\.acquire.*",
                "(Semaphore|\\w*BlockingQueue)\\.\\w+\\(.*TimeUnit\\)",
                "\\w*BlockingQueue\\.(take|put)\\(.*",
                "(CountDownLatch|Condition)\\.await.*",
                "\\w+\\.wait\\(.*"))
        .check(PRODUCT);
    noClasses()
        .that(ARE_SIMULATED)
        .and()
        .resideOutsideOfPackage("..daemon..")
        .and()
        .doNotImplement(HostClock.class) // A clock may pass on its caller's sleep.
        .should()
        .callCodeUnitWhere(
            isOneOf("Host\\.await\\(.*", "PacketLoop\\.(call|run)\\(.*", "\\w+Clock\\.sleep\\(.*"))
        .check(PRODUCT);
  }

  @Test
  void noTwoClassesShareAName() {
    assertThat(
            new ClassFileImporter()
                    .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
                    .importPackages("org.evencast")
                    .stream()
                    .filter(
                        type ->
                            type.isTopLevelClass() && !type.getPackageName().contains("backblaze"))
                    .map(JavaClass::getSimpleName)
                    .filter(name -> !name.equals("package-info")))
        .hasSizeGreaterThan(PRODUCT.size() / 4)
        .doesNotHaveDuplicates();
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

  /** Each pattern is for a class's simple name, a method and its parameters. */
  private static DescribedPredicate<JavaCall<?>> isOneOf(String... methods) {
    String any = ".*\\.(" + String.join("|", methods) + ")";
    return describe(
        "the target is one of " + List.of(methods),
        call -> call.getTarget().getFullName().matches(any));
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
