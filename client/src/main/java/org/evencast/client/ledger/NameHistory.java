package org.evencast.client.ledger;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.evencast.client.ledger.NameVersion.Fate;
import org.evencast.wire.Sha256;

/**
 * The versions of one name, oldest first, and how far each feed has come through them. A copy is a
 * duplicate if it matches a version at or after its feed's place, which then moves there. Anything
 * else is a new version. No two servers' clocks are compared. Does no I/O.
 *
 * <pre>
 * versions   A   B   A
 * feed 1     A   B   A      its next B is new
 * feed 2     A              its next B is a duplicate
 * </pre>
 */
final class NameHistory {
  /** Bounds the work for one file. A feed may lag by so many versions of a name. */
  static final int MOST_VERSIONS = 256;

  enum Verdict {
    /** It is now the latest version, and is to be published. */
    NEW,
    DUPLICATE,
    /** No other copy has arrived, but a later version has. */
    OLDER
  }

  final List<NameVersion> versions = new ArrayList<>();

  /** Copies that the station has heard of, and that have neither arrived nor been covered. */
  final List<FeedCopy> lacking = new ArrayList<>();

  /** Copies that were taken for a version which they turn out not to be. Not stored. */
  final List<FeedCopy> mistaken = new ArrayList<>();

  /** Judges a copy that has arrived, and so has a hash. */
  Verdict arrived(FeedCopy copy, long nowMs) {
    Sha256 hash = requireNonNull(copy.hash());
    lacking.removeIf(copy::isSameFile);
    versions.forEach(version -> version.copies.removeIf(copy::isSameFile));
    List<FeedCopy> later = takeLaterThan(copy);
    int place = placeOf(copy);
    int index = find(copy, place);
    Verdict verdict = Verdict.DUPLICATE;
    if (index < 0) {
      index = later.isEmpty() ? placeOfLossLike(copy, place) : place + 1;
      verdict = later.isEmpty() && index == versions.size() ? Verdict.NEW : Verdict.OLDER;
    }
    Sha256 current = versions.isEmpty() ? hash : latest().hash;
    if (verdict != Verdict.DUPLICATE) {
      Fate fate = verdict == Verdict.NEW ? Fate.INTENDED : Fate.PASSED_OVER;
      versions.add(index, new NameVersion(hash, copy.size(), nowMs, fate));
    }
    versions.get(index).add(copy);
    if (!later.isEmpty()) {
      placeAgain(later, index, current, nowMs);
    }
    return verdict;
  }

  /** Notes a copy that has not arrived, or more that has become known of it. */
  void lacks(FeedCopy copy) {
    int known = indexOf(copy.stream(), copy.file());
    if (known >= 0) {
      if (!versions.get(known).fits(copy)) {
        versions.get(known).copies.removeIf(copy::isSameFile);
        mistake(copy);
      }
    } else if (copy.hash() != null || lacking.stream().noneMatch(copy::isSameFile)) {
      lacking.removeIf(copy::isSameFile);
      int index = 0;
      while (index < lacking.size() && !isLaterInFeed(lacking.get(index), copy)) {
        index++;
      }
      lacking.add(index, copy);
    }
  }

  /**
   * Lets another copy stand for one that is lacking, if there is one at the right place in its
   * feed's order. With no hash to go by, a version stands for only one copy of each feed.
   */
  boolean cover(FeedCopy copy) {
    int index = standIn(copy);
    if (index < 0 || versions.get(index).fate == Fate.INTENDED) {
      return false;
    }
    lacking.remove(copy);
    versions.get(index).add(copy);
    return true;
  }

  /** The file that has just arrived is to be published, whatever its verdict. */
  void intend(long stream, long file) {
    versions.get(indexOf(stream, file)).fate = Fate.INTENDED;
  }

  /** The intent to publish this file has ended well. */
  void settle(long stream, long file, Fate fate) {
    int index = indexOf(stream, file);
    if (index >= 0) {
      // A late copy may have moved it on, to a later version with the same content.
      NameVersion own = versions.get(index);
      for (NameVersion version : versions.subList(0, index + 1)) {
        if (version.fate == Fate.INTENDED && version.hash.equals(own.hash)) {
          version.fate = fate;
        }
      }
    }
  }

  /** The file will not be published after all, so nothing is a duplicate of it. */
  void retract(long stream, long file) {
    int index = indexOf(stream, file);
    if (index < 0) {
      return;
    }
    Sha256 hash = versions.get(index).hash;
    for (int i = versions.size() - 1; i >= 0; i--) {
      NameVersion version = versions.get(i);
      if (version.hash.equals(hash) && version.fate != Fate.PUBLISHED) {
        versions.remove(i).copies.stream()
            .filter(copy -> !copy.isFile(stream, file))
            .forEach(this::mistake);
      }
    }
  }

  /** Whether a later version than this file's has been published, or is about to be. */
  boolean isOvertaken(long stream, long file) {
    int index = indexOf(stream, file);
    return index >= 0
        && versions.stream().skip(index + 1L).anyMatch(later -> later.fate != Fate.PASSED_OVER);
  }

  /** Whether the name's latest version is known to have other content. */
  boolean endsOtherThan(Sha256 hash) {
    return !versions.isEmpty() && !latest().hash.equals(hash);
  }

  /** Forgets each version whose time is over, and with it those before it. */
  void expire(long nowMs, long memoryMs) {
    for (int i = versions.size() - 1; i >= 0; i--) {
      if (nowMs - versions.get(i).sinceMs >= memoryMs) {
        versions.subList(0, i + 1).clear();
        return;
      }
    }
  }

  /** Forgets the oldest entries beyond {@link #MOST_VERSIONS}, and returns how many. */
  int trim() {
    return trim(versions) + trim(lacking);
  }

  private static int trim(List<?> entries) {
    int surplus = Math.max(0, entries.size() - MOST_VERSIONS);
    entries.subList(0, surplus).clear();
    return surplus;
  }

  /** The version of the last copy that the feed sent before this one, or -1. */
  private int placeOf(FeedCopy copy) {
    int index = versions.size() - 1;
    while (index >= 0
        && versions.get(index).copies.stream().noneMatch(other -> isLaterInFeed(copy, other))) {
      index--;
    }
    return index;
  }

  /** The first version from a feed's place on that fits, or -1. Only a hash proves a repeat. */
  private int find(FeedCopy copy, int place) {
    for (int i = Math.max(0, copy.hash() == null ? place + 1 : place); i < versions.size(); i++) {
      if (versions.get(i).fits(copy)) {
        return i;
      }
    }
    return -1;
  }

  /** The version that a lacking copy may be, between its feed's other copies; or -1. */
  private int standIn(FeedCopy copy) {
    int index = find(copy, placeOf(copy));
    int next = firstWith(other -> isLaterInFeed(other, copy));
    return index < next || (index == next && copy.hash() != null) ? index : -1;
  }

  /**
   * Where unknown content belongs. That is the end, unless a feed that is ahead of this one lacks
   * such a file: then it is what that feed sent before its later versions.
   */
  private int placeOfLossLike(FeedCopy copy, int place) {
    return lacking.stream()
        .filter(lost -> lost.feed() != copy.feed() && standIn(lost) < 0)
        .filter(lost -> lost.mayBe(copy.size(), requireNonNull(copy.hash())))
        .mapToInt(lost -> firstWith(other -> isLaterInFeed(other, lost)))
        .filter(index -> index > place)
        .min()
        .orElse(versions.size());
  }

  /** Takes out the copies of the same feed that have overtaken this one, in their order. */
  private List<FeedCopy> takeLaterThan(FeedCopy copy) {
    List<FeedCopy> later = new ArrayList<>();
    for (NameVersion version : versions) {
      version.copies.stream().filter(other -> isLaterInFeed(other, copy)).forEach(later::add);
      version.copies.removeIf(other -> isLaterInFeed(other, copy));
    }
    return later;
  }

  /** Matches copies anew, now that one before them has taken its place. */
  private void placeAgain(List<FeedCopy> copies, int from, Sha256 current, long nowMs) {
    int place = from;
    for (FeedCopy copy : copies) {
      int index = find(copy, place);
      if (index < 0 && copy.hash() != null) {
        index = place + 1;
        versions.add(index, new NameVersion(copy.hash(), copy.size(), nowMs, Fate.PASSED_OVER));
      }
      if (index < 0) {
        mistake(copy);
      } else {
        versions.get(index).add(copy);
        place = index;
      }
    }
    // The latest version must be what the station has. A change back that was dropped is not.
    while (!latest().hash.equals(current)) {
      versions.remove(versions.size() - 1).copies.forEach(this::mistake);
    }
  }

  private void mistake(FeedCopy copy) {
    mistaken.add(copy);
    lacking.add(copy);
  }

  private int indexOf(long stream, long file) {
    int index = firstWith(copy -> copy.isFile(stream, file));
    return index < versions.size() ? index : -1;
  }

  /** The first version with such a copy, or the number of versions. */
  private int firstWith(Predicate<FeedCopy> wanted) {
    int index = 0;
    while (index < versions.size() && versions.get(index).copies.stream().noneMatch(wanted)) {
      index++;
    }
    return index;
  }

  private NameVersion latest() {
    return versions.get(versions.size() - 1);
  }

  private static boolean isLaterInFeed(FeedCopy copy, FeedCopy than) {
    return copy.feed() == than.feed() && copy.isAfter(than);
  }
}
