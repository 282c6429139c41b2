package main

import (
	"bufio"
	"bytes"
	"fmt"
	"log"
	"net"
	"strconv"
	"time"

	"github.com/tidwall/gjson"
)

type settleLock struct {
	connection          net.Conn
	responses           httpReader
	request             bytes.Buffer
	name, terms, secret string
}

func newSettleLock(name string, wait time.Duration) lock {
	connection := must(net.Dial("tcp", *address))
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
	l.secret = gjson.GetBytes(reply, "secret").Str
	return gjson.GetBytes(reply, "token").Int(), granted
}

func (l *settleLock) release() {
	if reply, held := l.post("release", `{"secret":"`+l.secret+`"}`); !held {
		log.Fatalf("a release was refused: %s", reply)
	}
}

// post gives false for a conflict.
func (l *settleLock) post(action, body string) (reply []byte, done bool) {
	for _, part := range []string{"POST /v1/locks/", l.name, "/", action, " HTTP/1.1\r\nHost: ",
		*address, "\r\nContent-Length: ", strconv.Itoa(len(body)), "\r\n\r\n", body} {
		l.request.WriteString(part)
	}
	must(l.request.WriteTo(l.connection))
	status, reply, err := l.responses.next()
	check(err)
	done = bytes.HasPrefix(status, []byte("HTTP/1.1 200"))
	if !done && !bytes.HasPrefix(status, []byte("HTTP/1.1 409")) {
		log.Fatalf("%s failed: %s%s", action, status, reply)
	}
	return reply, done
}
