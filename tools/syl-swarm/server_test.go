package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nkeys"
	"github.com/tidwall/gjson"

	"github.com/syl-tools/syl/lib/tooltest"
	"github.com/syl-tools/syl/tools/syl-swarm/queue"
)

// server is a separate nats-server. It picks its own port, and keeps it across restarts.
type server struct {
	box
	name, config, url string
	process           *tooltest.Stream
}

func (b box) server(name, config string) *server {
	s := &server{box: b, name: name, config: config, url: "nats://127.0.0.1:-1"}
	s.start()
	return s
}

func (s *server) start() {
	s.Write(s.name+"/conf", fmt.Sprintf("server_name: %s\nlisten: %q\nports_file_dir: %[1]q\nlog_file: \"%[1]s/log\"\njetstream { store_dir: \"%[1]s/store\" }\n%[3]s",
		s.name, s.url[strings.Index(s.url, "//")+2:], s.config))
	s.process = s.Stream(filepath.Join(filepath.Dir(s.Command("syl-swarm").Path), "nats-server"), "-c", s.name+"/conf")
	ports := fmt.Sprintf("%s/nats-server_%d.ports", s.name, s.process.Cmd.Process.Pid)
	s.Eventually("the server listens", func() bool { return gjson.Valid(s.Read(ports)) })
	s.url = gjson.Get(s.Read(ports), "nats.0").Str
}

func (b box) worker(name string, args ...string) *tooltest.Stream {
	env := b.Env
	defer func() { b.Env = env }()
	b.Env = append(slices.Clone(env), "WORKER="+name)
	return b.Stream("sh", append([]string{"-c", `exec syl-swarm worker "$@" 2>>workers.log`, "sh"}, args...)...)
}

func TestKilledWorkersAndARestartedServerRepeatNothing(t *testing.T) {
	b := newBox(t)
	nats, workers := b.server("nats", ""), map[string]*tooltest.Stream{}
	replace := func(name string) {
		if old := workers[name]; old != nil {
			old.Kill()
		}
		workers[name] = b.worker(name, "--nats", nats.url, "--yes", "--workers=2")
	}
	for _, name := range []string{"a", "b", "c"} {
		replace(name)
	}
	// A trap has its effect, and then waits for its worker to be killed.
	const total, trapEvery = 200, 45
	var list strings.Builder
	for n := 1; n <= total; n++ {
		command := fmt.Sprintf("echo %d >>effects", n)
		if n%trapEvery == 0 {
			command += fmt.Sprintf("; echo $WORKER >trap%d; sleep 600", n)
		}
		fmt.Fprintf(&list, `{"replay":%q}`+"\n", b.script(fmt.Sprint("scripts/", n), command))
	}
	b.Write("list", list.String())
	s := b.Stream("sh", "-c", "exec syl-swarm --lost-after 5s --tasks list --nats "+nats.url+" >results 2>progress")
	restart := func(loseStore bool) {
		if nats.process.Kill(); loseStore {
			_ = os.RemoveAll(b.Dir + "/nats/store")
		}
		nats.start()
	}
	mishaps := map[int]func(){20: func() { replace("a") }, 60: func() { restart(false) }, 110: func() { replace("b") }, 150: func() { restart(true) }}
	sprung := map[int]bool{}
	for seen := 0; seen <= total; seen++ {
		b.Eventually(fmt.Sprint("there is a result after ", seen), func() bool {
			for n := trapEvery; n < total; n += trapEvery {
				if name, whole := strings.CutSuffix(b.Read(fmt.Sprint("trap", n)), "\n"); whole && !sprung[n] {
					sprung[n] = true
					replace(name)
				}
			}
			return strings.Count(b.Read("results"), "\n") > seen
		})
		if mishap := mishaps[seen]; mishap != nil {
			mishap()
		}
	}
	o := b.finish(s, 125, strings.Split(strings.TrimSpace(b.Read("results")), "\n")...)
	happened := map[string]int{}
	for _, n := range b.effects() {
		happened[n]++
	}
	for i, r := range o.tasks {
		times, state := happened[fmt.Sprint(i+1)], r.Get("state").Str
		if times > 1 || (state == "confirmed" && times == 0) || !r.Get("started").Bool() || (sprung[i+1] && state == "confirmed") {
			t.Errorf("the effect happened %d times: %s", times, r)
		}
	}
	// Six kills take two tasks each, and on a loaded machine each restart may take six.
	if t.Log(o.summary.Get("text")); len(o.tasks) != total || o.summary.Get("done").Int() < total-24 || o.summary.Get("indeterminate").Int() < int64(len(sprung)) {
		t.Error(o.summary, b.Read("progress"), b.Read("workers.log"))
	}
	b.Run("syl-run", "--", "true") // any tool ends what the killed workers left
}

func TestATaskThatNeverStartedIsDeliveredAgain(t *testing.T) {
	b := newBox(t)
	nats := b.server("nats", "")
	q, err := queue.Open(t.Context(), queue.Address{URL: nats.url, Queue: "default", Replicas: 1})
	if err != nil {
		t.Fatal(err)
	}
	defer q.Close()
	s := b.Stream("syl-swarm", "--nats", nats.url, "--replay", b.script("once", "echo x >>effects"))
	var taken *queue.Delivery
	b.Eventually("a worker has taken it, which then vanishes", func() bool { taken, _ = q.Receiver().Next(t.Context()); return taken != nil })
	b.worker("second", "--nats", nats.url, "--yes")
	if b.are(b.finish(s, 0), replayed); b.Read("effects") != "x\n" {
		t.Error(b.Read("effects"))
	}
}

func TestAWorkerLendsNoAuthorityAndOutlivesNoSwarm(t *testing.T) {
	b := newBox(t)
	nats := b.server("nats", "")
	careful := b.worker("careful", "--nats", nats.url)
	b.script("write", "touch made")
	b.Write("list", `{"replay":"write"}`+"\n"+`{"replay":"`+b.script("read", "true")+`","check":"touch made"}`)
	b.are(b.swarm(1, "--yes", "--nats", nats.url, "--tasks=list"), "failed/difference", "failed/guardrail")
	if _ = careful.Cmd.Process.Signal(syscall.SIGTERM); careful.Wait() != 0 {
		t.Error("the worker did not leave in good order")
	}

	trusting := b.worker("trusting", "--nats", nats.url, "--yes")
	s := b.Stream("syl-swarm", "--nats", nats.url, "--lost-after=4s", "--replay", b.script("long", "echo >running; sleep 600"), "--replay=write")
	b.await("running")
	s.Kill()
	if r := trusting.Result(); r.State == "confirmed" || r.Get("input").Str != "long" {
		t.Error(r.Line)
	}
	b.are(b.swarm(0, "--nats", nats.url, "--replay=read"), replayed)
	if _, err := os.Stat(b.Dir + "/made"); err == nil {
		t.Error("a task ran without approval, or without its swarm")
	}
}

func TestCredentialsAndTLS(t *testing.T) {
	b := newBox(t)
	if r := b.Shell("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=queue -addext subjectAltName=IP:127.0.0.1 -keyout key -out cert"); r.Exit != 0 {
		t.Fatal(r.Stderr)
	}
	task := []string{"--workers=1", "--replay", b.script("read", "true")}
	nats := b.server("jwt", b.operator()+"tls { cert_file: cert, key_file: key, ca_file: cert, verify: true, timeout: 60 }")
	secure := append([]string{"--nats", nats.url, "--nats-cert=cert", "--nats-key=key"}, task...)
	if r := b.Want("failed/unavailable", "syl-swarm", append(secure, "--nats-creds=creds")...); !strings.Contains(r.Error.Message, "certificate") {
		t.Error(r.Line)
	}
	b.Want("failed/denied", "syl-swarm", append(secure, "--nats-ca=cert")...)
	b.are(b.swarm(0, append(secure, "--nats-ca=cert", "--nats-creds=creds")...), replayed)

	task = append(task, "--nats", b.server("plain", `authorization { user: ada, password: "plum orchard", timeout: 60 }`).url)
	b.Want("failed/denied", "syl-swarm", task...)
	b.Write(b.ConfigDir+"/env", "SYL_NATS_USER=ada\nSYL_NATS_PASSWORD='plum orchard'\n")
	b.are(b.swarm(0, task...), replayed)
}

// operator writes the file creds, and returns the settings of a server that trusts it.
func (b box) operator() string {
	public := func(key nkeys.KeyPair) string { name, _ := key.PublicKey(); return name }
	operator, _ := nkeys.CreateOperator()
	account, _ := nkeys.CreateAccount()
	system, _ := nkeys.CreateAccount()
	user, _ := nkeys.CreateUser()
	var errs error
	sign := func(claims jwt.Claims, signer nkeys.KeyPair) string {
		token, err := claims.Encode(signer)
		errs = errors.Join(errs, err)
		return token
	}
	withStreams := jwt.NewAccountClaims(public(account))
	withStreams.Limits.DiskStorage = jwt.NoLimit
	config := fmt.Sprintf("operator: %q\nsystem_account: %s\nresolver: MEMORY\nresolver_preload { %[2]s: %q, %s: %q }\n",
		sign(jwt.NewOperatorClaims(public(operator)), operator), public(system), sign(jwt.NewAccountClaims(public(system)), operator),
		public(account), sign(withStreams, operator))
	seed, _ := user.Seed()
	creds, err := jwt.FormatUserConfig(sign(jwt.NewUserClaims(public(user)), account), seed)
	if err := errors.Join(errs, err); err != nil {
		b.t.Fatal(err)
	}
	b.Write("creds", string(creds))
	return config
}

func TestAClusterGoesOnWithoutOneOfItsServers(t *testing.T) {
	b := newBox(t)
	var routes, urls []string
	var reserved []net.Listener
	for range 3 {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		reserved, routes = append(reserved, listener), append(routes, `"nats://`+listener.Addr().String()+`"`)
	}
	var servers []*server
	for i, listener := range reserved {
		_ = listener.Close()
		s := b.server(fmt.Sprint("n", i), fmt.Sprintf("cluster { name: three, listen: %q, routes: [%s] }", listener.Addr(), strings.Join(routes, ",")))
		servers, urls = append(servers, s), append(urls, s.url)
	}
	address := queue.Address{URL: strings.Join(urls, ","), Queue: "default", Replicas: 3}
	b.Eventually("the cluster has formed", func() bool {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		q, err := queue.Open(ctx, address)
		if err == nil {
			q.Close()
		}
		return err == nil
	})
	b.worker("a", "--nats", address.URL, "--yes")
	s := b.Stream("syl-swarm", "--nats", address.URL, "--replay", b.script("first", "echo 1 >>effects; until test -e killed; do sleep 0.05; done"),
		"--replay", b.script("second", "echo 2 >>effects"))
	b.await("effects")
	for _, server := range servers {
		if strings.Contains(b.Read(server.name+"/log"), "new stream leader") {
			server.process.Kill()
			b.Write("killed", "")
			break
		}
	}
	if b.are(b.finish(s, 0), replayed, replayed); !slices.Equal(b.effects(), []string{"1", "2"}) {
		t.Error(b.effects())
	}
}
