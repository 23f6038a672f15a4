package org.evencast.bench.cluster;

import java.io.IOException;
import org.evencast.bench.simhost.SimBucket;
import org.evencast.bench.simhost.World;
import org.evencast.common.bucket.Bucket;
import org.junit.jupiter.api.AfterEach;

/** The simulator's bucket keeps the contract that the real one does. */
class SimBucketTest extends BucketContract {
  private World world;
  private SimBucket store;

  @Override
  protected Bucket openEmpty() throws IOException {
    world = new World(1, 0);
    store = new SimBucket(world);
    return store.clientOf(world.newMachine("node").newProcess(() -> {}));
  }

  @Override
  protected void abandonUpload(String key) {
    store.beginUpload(key);
  }

  @AfterEach
  void closeWorld() throws IOException {
    world.close();
  }
}
