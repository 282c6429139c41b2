package settle.harness;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;

/** Marks a promise that Settle makes and RocketMQ does not. Runs on RocketMQ leave it out. */
@Tag("settle-only")
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
public @interface SettleOnly {
  /** What RocketMQ does instead. */
  String value();
}
