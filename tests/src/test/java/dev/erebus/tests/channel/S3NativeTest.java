package dev.erebus.tests.channel;

import org.junit.jupiter.api.Tag;

/** Flink 1.20 has no such file system. */
@Tag("any-flink")
class S3NativeTest extends S3Contract {
  @Override
  Site newSite() throws Exception {
    return Site.onS3("native", "s3");
  }

  @Override
  int mostRequestsPerMinute() {
    return 140;
  }
}
