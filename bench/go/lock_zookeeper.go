package main

import (
	"errors"
	"path"
	"sort"
	"strconv"

	"github.com/go-zookeeper/zk"
)

var anyone = zk.WorldACL(zk.PermAll)

func connectToZooKeeper() *zk.Conn {
	session, _, err := zk.Connect([]string{*address}, lockTerm, zk.WithLogInfo(false))
	check(err)
	return session
}

// A zooKeeperLock is one ephemeral node: two requests a cycle, where the usual recipe takes three.
type zooKeeperLock struct {
	session *zk.Conn
	node    string
}

func newZooKeeperLock(name string) lock {
	return &zooKeeperLock{connectToZooKeeper(), "/" + name}
}

func (l *zooKeeperLock) acquire() (int64, bool) {
	return 0, createIfAbsent(l.session, l.node, zk.FlagEphemeral)
}

func (l *zooKeeperLock) release() { check(l.session.Delete(l.node, -1)) }

// A zooKeeperQueue is the usual recipe: a numbered node, and a watch on the one before it.
type zooKeeperQueue struct {
	zooKeeperLock
	folder string
}

func newZooKeeperQueue(name string) lock {
	l := &zooKeeperQueue{zooKeeperLock{session: connectToZooKeeper()}, "/" + name}
	createIfAbsent(l.session, l.folder, 0)
	return l
}

func (l *zooKeeperQueue) acquire() (int64, bool) {
	l.node = must(l.session.Create(l.folder+"/0", nil, zk.FlagEphemeral|zk.FlagSequence, anyone))
	ours := path.Base(l.node)
	for {
		waiters, _, err := l.session.Children(l.folder)
		check(err)
		sort.Strings(waiters)
		place := sort.SearchStrings(waiters, ours)
		if place == 0 {
			return must(strconv.ParseInt(ours, 10, 64)) + 1, true
		}
		_, _, gone, err := l.session.GetW(l.folder + "/" + waiters[place-1])
		if !errors.Is(err, zk.ErrNoNode) {
			check(err)
			<-gone
		}
	}
}

func createIfAbsent(session *zk.Conn, node string, flags int32) (created bool) {
	_, err := session.Create(node, nil, flags, anyone)
	if errors.Is(err, zk.ErrNodeExists) {
		return false
	}
	check(err)
	return true
}
