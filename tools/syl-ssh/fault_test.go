package main

import (
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/syl-tools/syl/lib/tooltest"
	"github.com/syl-tools/syl/lib/wire"
)

// proxy passes bytes between syl-ssh and a server until it is made to strike.
type proxy struct {
	mu sync.Mutex
	// left counts down the bytes, of both directions, before the strike. It is negative when none is due.
	left, passed int
	struck       chan struct{}
	// healed is closed when what a strike held back may go on. For a cut it is nil.
	healed chan struct{}
	links  sync.WaitGroup
}

func (l *lab) proxy(name string, to *server) *proxy {
	p := &proxy{left: -1}
	l.know(name, l.listen(func(near *net.TCPConn) {
		far, err := net.DialTCP("tcp", nil, &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: to.port})
		if err != nil {
			l.t.Error(err)
			return
		}
		var held sync.RWMutex
		p.links.Go(func() {
			var both sync.WaitGroup
			both.Go(func() { p.pass(near, far, &held) })
			p.pass(far, near, &held)
			both.Wait()
			_, _ = near.Close(), far.Close()
		})
	}, func() {}))
	return p
}

// pass delivers late what it held back, even after the sender has gone, as a network can.
func (p *proxy) pass(to, from *net.TCPConn, held *sync.RWMutex) {
	defer func() { _ = to.CloseWrite() }()
	for buffer := make([]byte, 64<<10); ; {
		n, err := from.Read(buffer)
		held.RLock()
		p.mu.Lock()
		before, strikes, struck, healed := n, p.left >= 0 && p.left < n, p.struck, p.healed
		if strikes {
			before = p.left
		}
		p.left, p.passed = max(p.left-n, -1), p.passed+n
		p.mu.Unlock()
		_, _ = to.Write(buffer[:before])
		held.RUnlock()
		if strikes {
			held.Lock()
			if close(struck); healed == nil {
				_, _ = from.Close(), to.CloseRead()
				held.Unlock()
				return
			}
			<-healed
			held.Unlock()
			_, _ = to.Write(buffer[before:n])
		}
		if err != nil {
			return
		}
	}
}

func (p *proxy) arm(after int, stall bool) (struck <-chan struct{}, heal func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	healed := make(chan struct{})
	if p.left, p.passed, p.struck, p.healed = after, 0, make(chan struct{}), nil; stall {
		p.healed = healed
	}
	return p.struck, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.left = -1
		close(healed)
	}
}

func (p *proxy) count() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.passed
}

// trial is one write, and what was said of it.
type trial struct {
	n              int
	upload         bool
	fault, outcome string
	dispatched     bool
}

const uploadSize = 600

func (tr trial) request(timeout string) string {
	if tr.upload {
		return fmt.Sprintf(`{"op":"put","host":"flaky","local":"source","remote":"file%d","keep":true,"timeout":%q}`, tr.n, timeout)
	}
	return fmt.Sprintf(`{"op":"run","host":"flaky","command":"echo %d >>~/record; echo done","keep":true,"timeout":%q}`, tr.n, timeout)
}

// faultBench is one endpoint behind a proxy, whose trials run one after another.
type faultBench struct {
	*lab
	server *server
	proxy  *proxy
	random *rand.Rand
	trials []trial
	client *tooltest.Stream
	run    string
}

func newFaultBench(t *testing.T, seed int, way way) *faultBench {
	l := labIn(t, tooltest.New(t)).going(way)
	b := &faultBench{lab: l, random: rand.New(rand.NewPCG(6, uint64(seed)))}
	b.server = l.serve("web")
	b.proxy = l.proxy("flaky", b.server)
	if seed < 2 {
		l.viaJump("flaky")
	}
	l.Write("source", noise(2, uploadSize))
	b.startClient()
	return b
}

func (b *faultBench) startClient() {
	b.run = fmt.Sprint("from", len(b.trials))
	b.client = b.Stream("env", "SYL_RUN="+b.run, "syl-ssh", "--yes")
}

// warm makes two writes succeed, and returns how many bytes one takes when it follows another.
func (b *faultBench) warm(upload bool) (span int) {
	for range 2 {
		_, heal := b.proxy.arm(-1, false)
		tr := trial{n: len(b.trials), upload: upload, fault: "none", outcome: "confirmed", dispatched: true}
		b.client.Must(tr.request("1m"))
		heal()
		b.trials = append(b.trials, tr)
	}
	return b.proxy.count()
}

// strike runs one write with a fault at a seeded byte of its traffic, and reports whether that byte came.
func (b *faultBench) strike(upload bool, fault string) (came bool) {
	span := b.warm(upload)
	tr := trial{n: len(b.trials), upload: upload, fault: fault}
	timeout, keepers, s := "1m", b.Keepers(), b.client
	if fault == "stall" {
		timeout = "400ms"
	}
	// Half of the points are in the last third, where the write takes effect and is acknowledged.
	struck, heal := b.proxy.arm(span-1-b.random.IntN(span/(1+2*b.random.IntN(2))), fault != "cut")
	s.Send(tr.request(timeout))
	results := make(chan tooltest.Reply, 1)
	go func() { results <- s.Result() }()
	var r tooltest.Reply
	killed := false
	select {
	case r = <-results:
	case <-struck:
		if killed = strings.HasPrefix(fault, "kill"); killed {
			s.Kill()
		}
		for _, keeper := range keepers {
			if fault == "kill both" {
				_ = keeper.Kill()
			}
		}
		r = <-results
	}
	heal()
	select {
	case <-struck:
		came = true
	default:
		tr.fault = "none"
	}
	if tr.outcome, tr.dispatched = string(r.State), r.WasDispatched(); r.State == "" {
		tr.outcome, tr.dispatched = b.fromLedger(tr)
	}
	if killed {
		b.startClient()
	}
	b.trials = append(b.trials, tr)
	inDoubt := tr.outcome == string(wire.Indeterminate)
	if inDoubt {
		b.client.Want("failed/tainted", tr.request("1m"))
	}
	// This also gives a fresh link, as the fault may have come after the result. A kill between the writing
	// of the ledger and of the taint may leave a needless doubt.
	cleared := b.client.Must(`{"op":"reconcile","host":"flaky","keep":true}`).Get("cleared.#").Int()
	if (cleared == 1) != inDoubt && (inDoubt || !killed) {
		b.t.Errorf("%+v left %d doubts", tr, cleared)
	}
	return came
}

// fromLedger reads all that is left of a killed client's word.
func (b *faultBench) fromLedger(tr trial) (outcome string, dispatched bool) {
	for _, entry := range b.Must("syl-ledger", "show", b.run).Get("entries").Array() {
		if strings.Contains(entry.Raw, fmt.Sprintf("echo %d ", tr.n)) || strings.Contains(entry.Raw, fmt.Sprintf(`"file%d"`, tr.n)) {
			return entry.Get("state").Str, entry.Get("dispatched").Raw != "false"
		}
	}
	return "no intent", false
}

// judge compares every claim with the host's own files, once all that was held back has arrived.
func (b *faultBench) judge(tally map[string]int) {
	b.client.Close()
	b.ssh("confirmed", "close", "flaky")
	b.proxy.links.Wait()
	b.server.running.Wait()
	recorded, content := tooltest.Numbers(b.Read("home/record")), b.Read("source")
	for _, tr := range b.trials {
		times, kind := len(slices.DeleteFunc(slices.Clone(recorded), func(n int) bool { return n != tr.n })), "append"
		if tr.upload {
			if got := b.Read(fmt.Sprint("home/file", tr.n)); got == content {
				times = 1
			} else if b.Run("test", "-e", fmt.Sprint("home/file", tr.n)).Exit == 0 {
				b.t.Errorf("%+v left a part of the file", tr)
			}
			kind = "upload"
		}
		proven := tr.outcome == "failed" && tr.upload // an append that timed out and was ended may have run
		if times > 1 || (tr.outcome == "confirmed" && times != 1) || ((!tr.dispatched || proven) && times != 0) {
			b.t.Errorf("%+v happened %d times", tr, times)
		}
		if tr.fault != "none" {
			tally[fmt.Sprintf("%s, %s: %s, dispatched %t, happened %d", kind, tr.fault, tr.outcome, tr.dispatched, times)]++
		}
	}
}

func underFaults(t *testing.T, way way, benches, each int, faults ...string) {
	t.Parallel()
	var mu sync.Mutex
	var all sync.WaitGroup
	tally := map[string]int{}
	for seed := range benches {
		all.Go(func() {
			t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
				b := newFaultBench(t, seed, way)
				for done := 0; done < each; {
					if b.strike((seed+done/len(faults))%2 == 0, faults[done%len(faults)]) {
						done++
					}
				}
				mu.Lock()
				defer mu.Unlock()
				b.judge(tally)
			})
		})
	}
	all.Wait()
	var lines []string
	points := 0
	for what, count := range tally {
		lines, points = append(lines, fmt.Sprintf("%s: %d", what, count)), points+count
	}
	slices.Sort(lines)
	t.Logf("%d points:\n%s", points, strings.Join(lines, "\n"))
	for _, kind := range []string{"append", "upload"} {
		if !slices.ContainsFunc(lines, func(line string) bool {
			return strings.HasPrefix(line, kind) && strings.Contains(line, "indeterminate")
		}) {
			t.Errorf("no fault put an %s in doubt, so the points miss what matters", kind)
		}
	}
}

func TestLinkCutOrStalledAt200Points(t *testing.T) { underFaults(t, direct, 10, 20, "cut", "stall") }

func TestClientKilledAt200Points(t *testing.T) { underFaults(t, direct, 10, 20, "kill", "kill both") }

func TestFaultsThroughOpenSSH(t *testing.T) {
	underFaults(t, viaOpenSSH, 4, 24, "cut", "stall", "kill", "kill both")
}

func TestFaultsWithoutSFTP(t *testing.T) {
	underFaults(t, viaShell, 4, 24, "cut", "stall", "kill", "kill both")
}

func TestSlowTransferReportsProgress(t *testing.T) {
	eachWay(t, testSlowTransfer, direct, viaOpenSSH, viaShell)
}

func testSlowTransfer(l *lab) {
	p := l.proxy("flaky", l.serve("web"))
	l.Write("source", noise(3, 4<<20))
	l.Write("home/target", "old")
	s := l.Stream("syl-ssh", "--yes")
	struck, heal := p.arm(1<<20, true)
	s.Send(`{"op":"put","host":"flaky","local":"source","remote":"target"}`)
	<-struck
	l.wantFile("home/target", "old")
	time.Sleep(600 * time.Millisecond) // longer than the pause between two reports
	heal()
	l.is(s.Next(), "event", "progress", "total", fmt.Sprint(4<<20))
	l.is(s.Result(), "state", "confirmed")
	l.wantFile("home/target", l.Read("source"))

	_, heal = p.arm(1<<20, false)
	r := s.Want("failed/connection_lost", `{"op":"put","host":"flaky","local":"source","remote":"second"}`)
	heal()
	l.has(r.Cleanup.Message, ".part")
	s.Must(`{"op":"reconcile","host":"flaky"}`)
	if files := l.do("ls", "-A", "home"); files != ".keep\ntarget\n" {
		l.t.Errorf("the host has %q", files)
	}
}

func TestAKilledUploadIsRemovedByALaterSession(t *testing.T) {
	l := newLab(t)
	p := l.proxy("flaky", l.serve("web"))
	l.Write("source", noise(3, 4<<20))
	s := l.Stream("syl-ssh", "--yes")
	struck, heal := p.arm(1<<20, true)
	s.Send(`{"op":"put","host":"flaky","local":"source","remote":"target"}`)
	<-struck
	for _, keeper := range l.Keepers() {
		_ = keeper.Kill()
	}
	s.Result()
	heal()
	l.has(l.do("ls", "-A", "home"), ".part")
	l.ssh("confirmed", "reconcile", "flaky")
	if files := l.do("ls", "-A", "home"); files != ".keep\n" {
		t.Errorf("the host has %q", files)
	}
}
