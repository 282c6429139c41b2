// Package clients tests a server with the stock Go client. Run it with tests/clients/run.
package clients

import (
	"bufio"
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/apache/rocketmq-client-go/v2/rlog"
)

const (
	grpcPort       = 8081
	nameServerPort = 9876
	httpPort       = 9800
	vipPort        = 10909
	brokerPort     = 10911
)

// A server process, Settle or RocketMQ, started as the environment from tests/clients/run says.
type server struct {
	portOffset int
	process    *exec.Cmd
}

var (
	shared       *server // The server of every test that needs none of its own.
	offsetsTried atomic.Int32
)

func TestMain(m *testing.M) {
	if err := rlog.SetOutputPath(filepath.Join(environment("SCRATCH"), "client.log")); err != nil {
		log.Fatal(err)
	}
	var err error
	if shared, err = startServer(); err != nil {
		log.Fatal(err)
	}
	defer shared.kill()
	m.Run()
}

// startServer starts one on an empty directory and ports of its own, and returns once it serves.
func startServer(flags ...string) (*server, error) {
	offset, err := freePortOffset()
	if err != nil {
		return nil, err
	}
	data := filepath.Join(environment("SCRATCH"), fmt.Sprint("server-", offset))
	args := []string{"serve", "--data", data, "--port-offset", strconv.Itoa(offset)}
	args = append(args, strings.Fields(environment("SERVER_ARGS"))...)
	process := exec.Command(environment("SERVER"), append(args, flags...)...)
	// The signal ends the server if a test panics or times out.
	process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}

	errors, err := os.Create(data + ".err")
	if err != nil {
		return nil, err
	}
	defer errors.Close()
	process.Stderr = errors
	output, err := process.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := process.Start(); err != nil {
		return nil, err
	}
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if lines.Text() == "ready" {
			return &server{offset, process}, nil
		}
	}
	return nil, fmt.Errorf("%v ended (%v): see %s", process, process.Wait(), errors.Name())
}

// kill sends SIGKILL to the server and its children.
func (s *server) kill() {
	_ = syscall.Kill(-s.process.Process.Pid, syscall.SIGKILL)
	_ = s.process.Wait()
}

func (s *server) nameServers() []string {
	return []string{loopback(nameServerPort + s.portOffset)}
}

func (s *server) broker() string {
	return loopback(brokerPort + s.portOffset)
}

func loopback(port int) string {
	return fmt.Sprint("127.0.0.1:", port)
}

func freePortOffset() (int, error) {
	first, err := strconv.Atoi(environment("PORT_OFFSET"))
	if err != nil {
		return 0, err
	}
	for try := 0; try < 50; try++ {
		offset := first + 10*int(offsetsTried.Add(1)-1)
		if isFree(httpPort+offset) && isFree(nameServerPort+offset) &&
			isFree(vipPort+offset) && isFree(brokerPort+offset) && isFree(grpcPort+offset) {
			return offset, nil
		}
	}
	return 0, fmt.Errorf("no free ports from offset %d: set PORT_OFFSET", first)
}

func isFree(port int) bool {
	probe, err := net.Listen("tcp", loopback(port))
	return err == nil && probe.Close() == nil
}

func environment(name string) string {
	value, found := os.LookupEnv(name)
	if !found {
		log.Fatalf("%s is unset: use tests/clients/run", name)
	}
	return value
}
