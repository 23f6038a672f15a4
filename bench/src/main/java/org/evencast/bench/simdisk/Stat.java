package org.evencast.bench.simdisk;

import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.Map;

/** An inode's attributes at one moment. */
record Stat(Inode fileInode, long size, FileTime lastModifiedTime) implements BasicFileAttributes {
  Stat(Inode inode) {
    this(inode, inode.content.size(), FileTime.from(inode.modified));
  }

  /** Those of the JDK's "unix" view that Evencast reads. */
  Map<String, Object> unix() {
    return Map.of(
        "mode",
        fileInode.kind.bits | fileInode.permissions,
        "ino",
        fileInode.number,
        "dev",
        fileInode.volume.device,
        "nlink",
        fileInode.links,
        "size",
        size,
        "lastModifiedTime",
        lastModifiedTime,
        "ctime",
        FileTime.from(fileInode.changed));
  }

  @Override
  public FileTime lastAccessTime() {
    return lastModifiedTime;
  }

  @Override
  public FileTime creationTime() {
    return FileTime.from(fileInode.born);
  }

  @Override
  public boolean isRegularFile() {
    return fileInode.kind == Inode.Kind.FILE;
  }

  @Override
  public boolean isDirectory() {
    return fileInode.isDirectory();
  }

  @Override
  public boolean isSymbolicLink() {
    return fileInode.kind == Inode.Kind.LINK;
  }

  @Override
  public boolean isOther() {
    return false;
  }

  @Override
  public Object fileKey() {
    return "(dev=" + fileInode.volume.device + ",ino=" + fileInode.number + ")";
  }
}
