package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"net"
	"time"
)

type settleLock struct {
	connection net.Conn
	responses  httpReader
	name       string
	terms      string
	grant      struct {
		Token  int64
		Secret string
	}
}

func newSettleLock(name string, wait time.Duration) lock {
	connection := must(net.Dial("tcp", *lockAddress))
	return &settleLock{
		connection: connection,
		responses:  httpReader{lines: bufio.NewReader(connection)},
		name:       name,
		terms: fmt.Sprintf(`{"ttl_ms":%d,"wait_ms":%d}`,
			lockTerm.Milliseconds(), wait.Milliseconds()),
	}
}

func (l *settleLock) acquire() (int64, bool) {
	reply, granted := l.post("acquire", l.terms)
	if granted {
		check(json.Unmarshal(reply, &l.grant))
	}
	return l.grant.Token, granted
}

func (l *settleLock) release() {
	if reply, held := l.post("release", `{"secret":"`+l.grant.Secret+`"}`); !held {
		log.Fatalf("a release was refused: %s", reply)
	}
}

// post gives false for a conflict.
func (l *settleLock) post(action, request string) (reply []byte, done bool) {
	must(fmt.Fprintf(l.connection, "POST /v1/locks/%s/%s HTTP/1.1\r\nHost: %s\r\n"+
		"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n%s",
		l.name, action, *lockAddress, len(request), request))
	status, reply, err := l.responses.next()
	check(err)
	done = bytes.HasPrefix(status, []byte("HTTP/1.1 200"))
	if !done && !bytes.HasPrefix(status, []byte("HTTP/1.1 409")) {
		log.Fatalf("%s failed: %s%s", action, status, reply)
	}
	return reply, done
}
