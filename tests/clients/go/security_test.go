//go:build settle

package clients

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/rocketmq-client-go/v2/consumer"
	"github.com/apache/rocketmq-client-go/v2/primitive"
	"github.com/apache/rocketmq-client-go/v2/producer"
)

const adminSecret = "the admin's secret"

func TestLeastRightsAreEnoughToSendConsumeAndRetryOverTls(t *testing.T) {
	t.Parallel()
	file := filepath.Join(t.TempDir(), "secret")
	if err := os.WriteFile(file, []byte(adminSecret), 0o600); err != nil {
		t.Fatal(err)
	}
	secured, err := startServer("--admin-secret-file", file)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(secured.kill)
	f := connect(t, secured)
	_, err = f.producer.SendSync(ctx, f.message("anonymous"))
	f.equal("refused", err != nil && strings.Contains(err.Error(), "needs credentials"), true)

	sender := f.addUser("send:" + f.topic)
	sender.SecurityToken = "sent, but not signed"
	f.producer = f.newProducer(producer.WithCredentials(sender), producer.WithTls(true))
	subscriber := f.subscribe(failing(1, oneSecondLevel), consumer.WithTls(true),
		consumer.WithCredentials(f.addUser("read:"+f.topic, "group:"+f.group)))
	f.send(f.message("order"))

	subscriber.awaitExactly([]string{"order", "order"})
}

func (f *fixture) addUser(rights ...string) primitive.Credentials {
	f.Helper()
	name := unique("user")
	command := exec.Command(environment("SERVER"), append([]string{"user", "add", name}, rights...)...)
	command.Env = []string{"SETTLE_SERVER=" + loopback(httpPort+f.server.portOffset),
		"SETTLE_USER=admin", "SETTLE_SECRET=" + adminSecret}
	output, err := command.Output()
	f.ok(err)
	words := strings.Fields(string(output))
	return primitive.Credentials{AccessKey: name, SecretKey: words[len(words)-1]}
}
