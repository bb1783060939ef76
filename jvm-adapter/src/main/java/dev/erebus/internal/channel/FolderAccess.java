package dev.erebus.internal.channel;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/**
 * Who may use a local channel: the owner, group and mode of its folder. All that is written in it
 * is given the same, whatever the writer's umask. The command's {@code store/access.rs} does alike.
 */
final class FolderAccess {
  private static final int OWNER_BITS = 0700;
  private static final int GROUP_AND_OTHER_BITS = 0077;

  /** With the set-group-id and sticky bits. */
  private static final int FOLDER_BITS = 03777;

  /** A file is never changed, so others need only read it. */
  private static final int FILE_BITS = 0644;

  private final int owner;
  private final int group;
  private final int mode;

  FolderAccess(Path channel) throws IOException {
    Map<String, Object> attributes = Files.readAttributes(channel, "unix:uid,gid,mode");
    owner = (int) requireNonNull(attributes.get("uid"));
    group = (int) requireNonNull(attributes.get("gid"));
    mode = (int) requireNonNull(attributes.get("mode")) | OWNER_BITS;
  }

  void giveToFolder(Path folder) throws IOException {
    give(folder, FOLDER_BITS);
  }

  void giveToFile(Path file) throws IOException {
    give(file, FILE_BITS);
  }

  private void give(Path entry, int bits) throws IOException {
    boolean hasGroup = set(entry, "unix:gid", group);
    set(entry, "unix:mode", (hasGroup ? mode : modeInAnotherGroup()) & bits);
    set(entry, "unix:uid", owner);
  }

  /** The group's bits would apply to other people, so only what everybody may do is allowed. */
  private int modeInAnotherGroup() {
    int everybody = mode & (mode >> 3) & 07;
    return (mode & ~GROUP_AND_OTHER_BITS) | (everybody << 3) | everybody;
  }

  /**
   * Returns whether the entry now has that value. Only root may give a file away, only a member may
   * give it to a group, and some mounts allow no change. An entry starts as its writer's alone, so
   * a refusal opens nothing.
   */
  private static boolean set(Path entry, String attribute, int value) throws IOException {
    if (Files.getAttribute(entry, attribute, NOFOLLOW_LINKS).equals(value)) {
      return true;
    }
    try {
      Files.setAttribute(entry, attribute, value, NOFOLLOW_LINKS);
      return true;
    } catch (FileSystemException refused) {
      return false;
    }
  }
}
