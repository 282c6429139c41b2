package clients

import (
	"testing"
	"time"
)

func TestAdminListsAGroupAndATopicsCluster(t *testing.T) {
	f := setUp(t)
	f.createQueue()
	f.send(f.message("order"))
	f.subscribe(behaviour{}).awaitExactly([]string{"order"})

	groups, err := f.admin.GetAllSubscriptionGroup(ctx, f.server.broker(), 20*time.Second)
	f.ok(err)
	clusters, err := f.admin.FetchClusterList(f.topic)
	f.ok(err)

	f.equal("retries", groups.SubscriptionGroupTable[f.group].RetryMaxTimes, 16)
	f.equal("clusters", clusters, []string{"DefaultCluster"})
}
