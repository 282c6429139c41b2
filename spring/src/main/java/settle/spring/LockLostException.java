package settle.spring;

/** A lock ended before its holder unlocked it, so another may have held it since. */
public final class LockLostException extends IllegalMonitorStateException {
  private static final long serialVersionUID = 1;

  LockLostException(String name, String reason) {
    super("lock '" + name + "' was lost: " + reason);
  }
}
