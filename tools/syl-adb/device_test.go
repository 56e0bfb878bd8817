package main

import (
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/syl-tools/syl/tools/internal/adbtest"
)

func noise(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func TestApps(t *testing.T) {
	r := connected(t, nil)
	const app = "org.example.notes"
	apk := adbtest.APK(app, noise(700_000))
	r.refused("failed/invalid", "not an APK", "install", r.Write("text.apk", "hello"))
	r.refused("failed/refused", "INSTALL_PARSE_FAILED_NOT_APK", "install", r.Write("half.apk", string(apk[:1000])))
	r.adb("install", r.Write("my notes.apk", string(apk)))
	r.did("install " + app)
	if all, some := r.adb("apps").Text, r.adb("apps", "LAUNCH").Text; all != adbtest.LoginApp+"\n"+app || some != adbtest.HomeApp {
		t.Errorf("apps are %q and %q", all, some)
	}
	if launched := r.adb("launch", app); launched.Get("app").Str != app || launched.Effect != "changed" {
		t.Error(launched.Line)
	}
	r.did("start " + app + "/.Main$Inner")
	r.adb("stop", app)
	r.adb("uninstall", app)
	r.did("force-stop "+app, "uninstall "+app)
	for _, op := range []string{"launch", "stop", "uninstall"} {
		r.refused("failed/not_found", "not installed", op, app)
		r.refused("failed/invalid", "not the name", op, "a; reboot")
	}
	r.refused("failed/not_found", "no icon", "launch", "android")
	r.refused("failed/refused", "does not exist", "launch", app+"/.Main")
	r.refused("failed/refused", "DELETE_FAILED", "uninstall", "android")

	const url = `https://example.com/?a=1&b='2 3'#$HOME;x`
	r.adb("open-url", url)
	r.did("start " + url)
	r.refused("failed/refused", "unable to resolve", "open-url", "nothing:handles-this")
	r.refused("failed/invalid", "scheme", "open-url", "example.com")
}

func TestFiles(t *testing.T) {
	r := connected(t, nil)
	const name = `new folder/it's "a,1" $é`
	for _, content := range []string{"", string(noise(1 << 20))} {
		r.adb("push", r.Write("out", content), r.phone.Dir+"/"+name)
		if r.adb("pull", r.phone.Dir+"/"+name, "back"); r.file(name) != content || r.Read("back") != content {
			t.Errorf("%d bytes did not arrive", len(content))
		}
	}
	r.refused("failed/invalid", "is a folder", "push", "out", r.phone.Dir+"/new folder")
	r.adb("push", "out", r.phone.Dir+"/new folder/")
	if there, _ := os.ReadDir(r.phone.Dir + "/new folder"); len(there) != 2 || there[1].Name() != "out" {
		t.Errorf("the folder holds %v", there)
	}
	r.refused("failed/denied", "Read-only", "push", "out", r.Dir+"/system/out")
	r.refused("failed/not_found", "no file", "push", "absent", r.phone.Dir+"/")
	if r.refused("failed/not_found", "No such file", "pull", r.phone.Dir+"/absent", "back"); r.Read("back") == "" {
		t.Error("a failed pull emptied the local file")
	}

	model := r.Stream("syl-adb", "--caller", "mcp")
	model.Want("failed/denied", `{"op":"pull","remote":"`+r.phone.Dir+`/new folder/out","local":"back"}`)
	model.Want("failed/denied", `{"op":"push","local":"../home","remote":"`+r.phone.Dir+`/"}`)
	model.Close()
}

func TestShell(t *testing.T) {
	r := connected(t, nil)
	r.adb("shell", "cd /; x=1") // the rest have a shell that was started ahead
	if fresh := r.adb("shell", "echo $x$syl_line $PWD"); fresh.Get("stdout").Str != r.phone.Dir+"\n" {
		t.Error(fresh.Line)
	}
	argv := []string{"a  b", `'"`, "$HOME", "*", "", "é\n;"}
	if got := r.adb(slices.Concat([]string{"shell", "--", "printf", "<%s>"}, argv)...).Get("stdout").Str; got != "<"+strings.Join(argv, "><")+">" {
		t.Errorf("the arguments arrived as %q", got)
	}
	failed := r.Want("failed/exit_status", "syl-adb", "shell", "cat; echo out; echo err >&2; exit 3")
	if failed.Get("[exit_code,stdout,stderr]").Raw != `[3,"out\n","err\n"]` {
		t.Error(failed.Line)
	}
	if long := r.adb("shell", "seq 200000", "--max-text", "500"); !long.Get("truncated").Bool() || !strings.HasSuffix(long.Get("stdout").Str, "200000\n") {
		t.Error(long.Line)
	}
	r.Env = append(r.Env, "MY_TOKEN=known-to-the-caller")
	if secret := r.adb("shell", "echo known-to-the-'caller'"); strings.Contains(secret.Line, "known-to-the-caller") {
		t.Error(secret.Line)
	}
	r.refused("failed/too_large", "60 KiB", "shell", "echo "+strings.Repeat("x", 61<<10))
	r.adb("shell", "echo "+strings.Repeat("x", 59<<10))

	r.Write("../config/policy.toml", "[[rule]]\ndecision = \"deny\"\nclass = \"destructive\"\n")
	r.adb("shell", "echo kept >file")
	if r.refused("failed/denied", "denied", "shell", "rm -rf "+r.phone.Dir+"/file"); r.file("file") != "kept\n" {
		t.Error("the file is gone")
	}
	if read := r.adb("shell", "cat file"); read.Get("class").Str != "readonly" {
		t.Error(read.Line)
	}
}

func TestLogcat(t *testing.T) {
	r := connected(t, nil)
	for _, filter := range [][]string{{"--level", "error"}, {"--tag", "Login"}, {"--app", adbtest.LoginApp}} {
		log := r.adb(append([]string{"logcat", "--lines", "3"}, filter...)...).Text
		if strings.Count(log, "\n") != 3 || !strings.Contains(log, "line 2800 ") || strings.Contains(log, "hunter2") {
			t.Errorf("%q gives %s", filter, log)
		}
	}
	if log := r.adb("logcat", "--lines", "10000"); len(log.Text) > 12<<10 || !strings.Contains(log.Text, "line 3000 ") || !log.Get("truncated").Bool() {
		t.Errorf("%d bytes", len(log.Text))
	}
	r.refused("failed/refused", "not running", "logcat", "--app", "com.absent")
}
