package clients

import (
	"math"
	"testing"
	"time"

	"github.com/apache/rocketmq-client-go/v2/consumer"
	"github.com/apache/rocketmq-client-go/v2/primitive"
)

const (
	oneSecondLevel  = 1
	fiveSecondLevel = 2
	noRetry         = -1
)

func TestFailedMessageReturnsAsItselfWithHigherCount(t *testing.T) {
	f := setUp(t)
	f.createQueue()
	subscriber := f.subscribe(failing(2, oneSecondLevel)).discoverRetryTopic()

	sent := f.send(f.message("order").WithTag("paid"))

	attempts := subscriber.awaitDeliveries(3)
	for i, attempt := range attempts {
		f.equal("count", attempt.ReconsumeTimes, int32(i))
		f.equal("message",
			[]string{attempt.MsgId, attempt.Topic, attempt.GetTags(), string(attempt.Body)},
			[]string{sent.MsgID, f.topic, "paid", "order"})
	}
	// A client whose send-back is refused resends by itself, with a delay of 10 s or more.
	f.between("wait", waited(attempts[1].at.UnixMilli(), attempts[2]), time.Second, 10*time.Second)
}

func TestFirstRetryWaitsTenSecondsByDefault(t *testing.T) {
	f := setUp(t)
	f.createQueue()
	subscriber := f.subscribe(failing(1, 0)).discoverRetryTopic()

	f.send(f.message("order"))

	attempts := subscriber.awaitDeliveries(2)
	f.between("wait", waited(attempts[0].at.UnixMilli(), attempts[1]), 10*time.Second, 30*time.Second)
}

func TestMessageOutOfRetriesIsDeadLettered(t *testing.T) {
	f := setUp(t)
	f.createQueue()
	subscriber := f.subscribe(failing(math.MaxInt32, oneSecondLevel), consumer.WithMaxReconsumeTimes(2))
	subscriber.discoverRetryTopic()

	sent := f.send(f.message("poison"))

	dead := f.awaitDeadLetter()
	f.equal("id", dead.MsgId, sent.MsgID)
	f.equal("count", dead.ReconsumeTimes, int32(3))
	f.equal("first topic", dead.GetProperty(primitive.PropertyRetryTopic), f.topic)
	f.equal("attempts", len(subscriber.received()), 3)
}

func TestNegativeDelayLevelDeadLettersAtOnce(t *testing.T) {
	f := setUp(t)
	f.createQueue()
	subscriber := f.subscribe(failing(1, noRetry))

	f.send(f.message("poison"))

	f.equal("dead letter", string(f.awaitDeadLetter().Body), "poison")
	f.equal("attempts", len(subscriber.received()), 1)
}

func TestDelayedMessagesWaitTheirLevels(t *testing.T) {
	f := setUp(t)
	f.createQueue()
	subscriber := f.subscribe(behaviour{})

	f.send(f.message("sooner").WithDelayTimeLevel(oneSecondLevel))
	f.send(f.message("later").WithDelayTimeLevel(fiveSecondLevel))

	subscriber.awaitExactly([]string{"sooner", "later"})
	delays := map[string]time.Duration{"sooner": time.Second, "later": 5 * time.Second}
	for _, each := range subscriber.received() {
		delay := delays[string(each.Body)]
		f.between(string(each.Body), waited(each.BornTimestamp, each), delay, delay+promptly)
	}
}

func TestTimerWaitsItsTime(t *testing.T) {
	f := setUp(t)
	f.createQueue()
	subscriber := f.subscribe(behaviour{})

	f.send(with(f.message("reminder"), "TIMER_DELAY_MS", 3000))

	arrived := subscriber.awaitDeliveries(1)[0]
	f.between("wait", waited(arrived.BornTimestamp, arrived), 3*time.Second, patience)
}

// failing is the behaviour of a consumer that fails each message `times` times.
func failing(times int32, retryLevel int) behaviour {
	return behaviour{
		fails:      func(message *primitive.MessageExt) bool { return message.ReconsumeTimes < times },
		retryLevel: retryLevel,
	}
}

// waited counts in whole milliseconds, as the servers do.
func waited(sinceMillis int64, until delivery) time.Duration {
	return time.Duration(until.at.UnixMilli()-sinceMillis) * time.Millisecond
}

// awaitDeadLetter waits for the group's first dead letter, and fails if there are more.
func (f *fixture) awaitDeadLetter() *primitive.MessageExt {
	f.Helper()
	return f.read(f.awaitRoute("%DLQ%" + f.group)[0], 1)[0]
}
