package main

import (
	"log"

	etcd "go.etcd.io/etcd/api/v3/etcdserverpb"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
)

// An etcdLock is a key on the client's one lease. Each step is one transaction, over gRPC.
type etcdLock struct {
	store        etcd.KVClient
	key          []byte
	lease, token int64
}

func newEtcdLock(name string) lock {
	// Windows of a fixed size spare the pings that would otherwise tune them.
	connection := must(grpc.Dial(*address, grpc.WithNoProxy(),
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithInitialWindowSize(1<<20), grpc.WithInitialConnWindowSize(1<<20)))
	term := &etcd.LeaseGrantRequest{TTL: int64((runLength() + lockTerm).Seconds())}
	lease := must(etcd.NewLeaseClient(connection).LeaseGrant(ctx, term))
	return &etcdLock{store: etcd.NewKVClient(connection), key: []byte(name), lease: lease.ID}
}

func (l *etcdLock) acquire() (int64, bool) {
	reply := l.ifCreatedAt(0, &etcd.RequestOp{Request: &etcd.RequestOp_RequestPut{
		RequestPut: &etcd.PutRequest{Key: l.key, Lease: l.lease}}})
	l.token = reply.Header.Revision
	return l.token, reply.Succeeded
}

func (l *etcdLock) release() {
	reply := l.ifCreatedAt(l.token, &etcd.RequestOp{Request: &etcd.RequestOp_RequestDeleteRange{
		RequestDeleteRange: &etcd.DeleteRangeRequest{Key: l.key}}})
	if !reply.Succeeded {
		log.Fatal("a release was refused")
	}
}

// ifCreatedAt takes revision 0 to mean that the key is absent.
func (l *etcdLock) ifCreatedAt(revision int64, then *etcd.RequestOp) *etcd.TxnResponse {
	condition := &etcd.Compare{Key: l.key, Target: etcd.Compare_CREATE,
		TargetUnion: &etcd.Compare_CreateRevision{CreateRevision: revision}}
	return must(l.store.Txn(ctx,
		&etcd.TxnRequest{Compare: []*etcd.Compare{condition}, Success: []*etcd.RequestOp{then}}))
}
