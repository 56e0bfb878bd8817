package main

import (
	"os"
	"strings"
	"testing"

	"github.com/syl-tools/syl/lib/tooltest"
	"github.com/syl-tools/syl/tools/internal/adbtest"
)

func TestChoosingADevice(t *testing.T) {
	t.Parallel()
	r := serve(t, tooltest.New(t))
	r.refused("failed/not_found", "no device", "connect")
	r.refused("failed/not_found", "connect", "shot")

	stranger := r.emulator("unauthorized", func(a *adbtest.Android) { a.Unauthorized = true })
	r.refused("failed/unauthorized", "Allow USB debugging", "connect")
	r.refused("failed/timeout", "", "ready", "--timeout", "300ms")
	silent := r.emulator("offline", func(a *adbtest.Android) { a.Offline = true })
	r.refused("failed/offline", "is offline", "connect", silent.Serial)
	old := r.emulator("device", func(a *adbtest.Android) { a.SDK = 23 })
	r.refused("failed/unavailable", "older than Android 7", "connect", old.Serial)
	first, second := r.emulator("device", nil), r.emulator("device", nil)
	r.refused("failed/ambiguous", stranger.Serial+" (unauthorized)", "connect")
	r.refused("failed/not_found", first.Serial, "connect", "emulator-1")

	if got := r.adb("connect", first.Serial); got.Get("model").Str != "Test Phone" || got.Get("sdk").Int() != 34 {
		t.Error(got.Line)
	}
	r.refused("failed/busy", "another session", "connect", first.Serial, "--session", "other")
	r.refused("failed/busy", "this session has", "connect", second.Serial)
	r.Env = append(r.Env, "ANDROID_SERIAL="+second.Serial)
	r.adb("connect", "--session", "other")
	r.adb("key", "Back", "--session", "other")
	r.did("keyevent KEYCODE_BACK")
	if events := first.State().Events; len(events) > 0 {
		t.Errorf("the wrong phone got %q", events)
	}
	listing := r.adb("devices")
	if listing.Get("devices.#").Int() != 5 || listing.Get(`devices.#(session=="other").serial`).Str != second.Serial {
		t.Error(listing.Line)
	}
	r.adb("close")
	r.adb("connect", first.Serial, "--session", "third")

	// A stream that has learnt one session's device must not take its successor's for the same.
	phone, err := r.server.NewPhone(nil)
	if err != nil {
		t.Fatal(err)
	}
	s := r.Stream("syl-adb")
	s.Must(`{"op":"apps","session":"third"}`)
	r.adb("close", "--session", "third")
	r.Env = append(r.Env, "SYL_ALLOW_REAL=1")
	r.adb("connect", phone.Serial, "--session", "third")
	s.Want("failed/denied", `{"op":"apps","session":"third"}`)
}

func TestAPhoneNeedsItsGateAndApproval(t *testing.T) {
	t.Parallel()
	r := serve(t, tooltest.New(t))
	var err error
	if r.phone, err = r.server.NewPhone(nil); err != nil {
		t.Fatal(err)
	}
	r.refused("failed/denied", "SYL_ALLOW_REAL", "connect", r.phone.Serial)
	if listing := r.adb("devices"); listing.Get("devices.#").Int() != 0 {
		t.Errorf("the server was sent to it all the same: %s", listing.Line)
	}
	closed := r.Env
	r.Env = append(r.Env, "SYL_ALLOW_REAL=1")
	r.adb("connect", r.phone.Serial)
	r.refused("failed/denied", "SYL_ALLOW_GUEST_EXEC", "shell", "ls")
	r.Env = append(r.Env, "SYL_ALLOW_GUEST_EXEC=1")
	r.adb("shell", "ls")
	r.refused("failed/approval_required", "", "shell", "echo made >file")
	r.refused("failed/approval_required", "", "uninstall", adbtest.LoginApp)
	if r.adb("--yes", "shell", "echo once >>file"); r.file("file") != "once\n" {
		t.Errorf("the file holds %q", r.file("file"))
	}

	r.Env = closed // the keeper lends nobody its opener's gates
	r.Write("file", "")
	for request := range strings.SplitSeq("connect,ready,shot,tree,find a,click e1,tap e1,long-press e1,swipe e1 --to-ref e2,drag e1 --to-ref e2,scroll --dy 1,type a,key a,"+
		"wake,unlock,apps,launch a,open-url a:b,stop a,install file,uninstall a,push file /a,pull /a file,logcat,shell ls,reconcile,selftest", ",") {
		r.refused("failed/denied", "SYL_ALLOW_REAL", strings.Fields(request)...)
	}
	r.adb("close")
}

func TestAFailedConnectIsNoSuccess(t *testing.T) {
	t.Parallel()
	r := serve(t, tooltest.New(t))
	r.Env = append(r.Env, "SYL_ALLOW_REAL=1")
	r.refused("failed/unavailable", "bad port", "connect", "127.0.0.1:99999")
	r.Env = append(r.Env, "ADB_SERVER_SOCKET=localfilesystem:"+r.Dir+"/none")
	r.refused("failed/unavailable", "adb start-server", "devices")
}

func TestReadyWaitsForTheBoot(t *testing.T) {
	t.Parallel()
	r := serve(t, tooltest.New(t))
	r.refused("failed/timeout", "no device appeared", "ready", "--timeout", "200ms")
	s := r.Stream("syl-adb")
	s.Send(`{"op":"ready"}`)
	asked := make(chan bool)
	r.emulator("device", func(a *adbtest.Android) {
		a.Booting = true
		a.Cut = func(service string, stage adbtest.Stage) bool {
			if stage == adbtest.Finished && strings.Contains(service, "boot_completed") {
				asked <- true
			}
			return false
		}
	})
	<-asked
	<-asked // so the first answer did not do
	r.phone.Set(func(a *adbtest.Android) { a.Booting, a.Cut = false, nil })
	go func() {
		for range asked {
		}
	}()
	if reply := s.Result(); reply.Outcome() != "confirmed" {
		t.Fatal(reply.Line)
	}
	s.Must(`{"op":"shot"}`)
	s.Close()
}

func TestSelftest(t *testing.T) {
	r := connected(t, nil)
	if report := r.adb("selftest"); report.Get("checks.#").Int() != 8 || strings.Contains(report.Text, "FAILED") {
		t.Error(report.Line)
	}
	if left, _ := os.ReadDir(r.phone.Dir); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
	r.phone.Set(func(a *adbtest.Android) { a.NoInput, a.DumpError = true, "could not get idle state." })
	if report := r.Want("failed/refused", "syl-adb", "selftest"); report.Get("checks.#(problem)#.name").Raw != `["tree","input"]` {
		t.Error(report.Line)
	}
}
