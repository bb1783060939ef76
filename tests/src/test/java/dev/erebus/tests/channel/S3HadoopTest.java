package dev.erebus.tests.channel;

class S3HadoopTest extends S3Contract {
  @Override
  Site newSite() throws Exception {
    return Site.onS3("hadoop", "s3a");
  }

  @Override
  int mostRequestsPerMinute() {
    return 160;
  }
}
