// The official Node client. test_node.py prepares a topic and a group, and runs one of these.
import assert from "node:assert/strict";
import { setTimeout as pause } from "node:timers/promises";
import rocketmq from "rocketmq-client-nodejs";

const [name, endpoints, topic, consumerGroup] = process.argv.slice(2);
const { ConsumeResult, Producer, PushConsumer, SimpleConsumer } = rocketmq;
const [COMMIT, ROLLBACK] = [1, 2];
const common = { endpoints, namespace: "", requestTimeout: 30_000 };
const reading = () => ({ ...common, consumerGroup, subscriptions: new Map([[topic, "*"]]) });

async function started(client) {
  await client.startup();
  return client;
}

const producerWith = (options) => started(new Producer({ ...common, topic, ...options }));
const message = (body, fields) => ({ topic, body: Buffer.from(body), ...fields });

async function receiveOne(consumer) {
  consumer ??= await started(new SimpleConsumer({ ...reading(), awaitDuration: 5000 }));
  for (;;) {
    const [received] = await consumer.receive(1, 300_000);
    if (received) return { consumer, received };
  }
}

/** The first `count` deliveries to a push consumer that fails on the body "poison". */
async function pushed(count) {
  const seen = [];
  const consume = ({ body, deliveryAttempt }) => {
    seen.push({ body: body.toString(), deliveryAttempt, at: Date.now() });
    return body.toString() === "poison" ? ConsumeResult.FAILURE : ConsumeResult.SUCCESS;
  };
  await started(new PushConsumer({ ...reading(), messageListener: { consume } }));
  while (seen.length < count) await pause(20);
  return seen;
}

const scenarios = {
  async whole() {
    const properties = new Map([["region", "华东"]]);
    const sent = message("付款".repeat(20_000), { tag: "paid", keys: ["a", "b"], properties });
    const receipt = await (await producerWith()).send(sent);
    const { consumer, received } = await receiveOne();
    assert.ok(!received.corrupted);
    assert.deepEqual(
      [received.messageId, received.body, received.tag, received.keys],
      [receipt.messageId, sent.body, "paid", ["a", "b"]],
    );
    assert.equal(received.properties.get("region"), "华东");

    await consumer.changeInvisibleDuration(received, 1000);
    const { received: again } = await receiveOne(consumer);
    assert.deepEqual([again.messageId, again.deliveryAttempt], [receipt.messageId, 2]);
    await consumer.ack(again);
  },

  async timed() {
    const producer = await producerWith();
    const deliveryTimestamp = new Date(Date.now() + 1000);
    const later = await producer.send(message("later", { delay: 3_600_000 }));
    await producer.send(message("soon", { deliveryTimestamp }));
    const recalled = await producer.recallMessage(topic, later.recallHandle);
    assert.equal(recalled.messageId, later.messageId);
    const { received } = await receiveOne();
    assert.deepEqual([`${received.body}`, received.deliveryTimestamp], ["soon", deliveryTimestamp]);
  },

  async checked() {
    const check = async ({ body }) => (`${body}` === "undecided" ? COMMIT : ROLLBACK);
    const producer = await producerWith({ checker: { check } });
    const rolledBack = producer.beginTransaction();
    await producer.send(message("rolled back"), rolledBack);
    await rolledBack.rollback();
    await producer.send(message("undecided"), producer.beginTransaction());
    assert.equal(`${(await receiveOne()).received.body}`, "undecided");
  },

  async ordered() {
    const producer = await producerWith();
    const steps = ["made", "paid", "shipped"];
    for (const step of steps) await producer.send(message(step, { messageGroup: "order-7" }));
    assert.deepEqual(
      (await pushed(3)).map(({ body }) => body),
      steps,
    );
  },

  async orderedRetries() {
    const producer = await producerWith();
    for (const step of ["poison", "paid"])
      await producer.send(message(step, { messageGroup: "7" }));
    assert.deepEqual(
      (await pushed(3)).map(({ body }) => body),
      ["poison", "poison", "paid"],
    );
  },

  async backOff() {
    await (await producerWith()).send(message("poison"));
    const [first, second] = await pushed(2);
    assert.equal(second.deliveryAttempt, 2);
    assert.ok(second.at - first.at >= 1000);
  },

  async manyTopics() {
    const producer = await producerWith({ topic: [topic, `${topic}-2`, `${topic}-3`] });
    assert.ok((await producer.send(message("paid"))).messageId);
  },
};

await scenarios[name]();
// A push consumer takes many seconds to shut down.
process.exit(0);
