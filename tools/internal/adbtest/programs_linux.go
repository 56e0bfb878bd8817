package adbtest

import (
	"archive/zip"
	"bytes"
	"cmp"
	"fmt"
	"image"
	"os"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// programs imitate Android's own: what they print, and the exit code of 0 with which many of them fail.
var programs = map[string]func(*Android, *Call, []string){
	"am": (*Android).am, "cmd": func(a *Android, c *Call, args []string) { a.pm(c, args[1:]) }, "dumpsys": (*Android).dumpsys,
	"getprop": (*Android).getprop, "input": (*Android).input, "logcat": (*Android).logcat, "pidof": (*Android).pidof,
	"pm": (*Android).pm, "screencap": (*Android).screencap, "uiautomator": (*Android).uiautomator, "wm": (*Android).wm,
}

func (c *Call) say(format string, args ...any) {
	c.Stdout = fmt.Appendf(c.Stdout, format+"\n", args...)
}

func (c *Call) fail(code int, format string, args ...any) {
	c.Code, c.Stderr = code, fmt.Appendf(c.Stderr, format+"\n", args...)
}

func (a *Android) note(words ...string) { a.Events = append(a.Events, strings.Join(words, " ")) }

// option returns what follows a flag.
func option(args []string, flag string) string {
	if i := slices.Index(args, flag); i >= 0 && i+1 < len(args) {
		return args[i+1]
	}
	return ""
}

func (a *Android) getprop(c *Call, args []string) {
	properties := map[string]string{"ro.build.version.sdk": strconv.Itoa(a.SDK), "ro.build.version.release": "14", "ro.product.model": "Test Phone"}
	if !a.Booting {
		properties["sys.boot_completed"] = "1"
	}
	c.say("%s", properties[args[0]])
}

func (a *Android) dumpsys(c *Call, args []string) {
	viewport := func(kind string, active bool, id int, panel string, size image.Point) string {
		return fmt.Sprintf("DisplayViewport{type=%s, valid=true, isActive=%t, displayId=%d, uniqueId='local:%s', physicalPort=0, orientation=%d, "+
			"logicalFrame=Rect(0, 0 - %d, %d), physicalFrame=Rect(0, 0 - %[6]d, %[7]d), deviceWidth=%[6]d, deviceHeight=%[7]d}", kind, active, id, panel, a.Rotation, size.X, size.Y)
	}
	switch strings.Join(args, " ") {
	case "display":
		all := []string{viewport("INTERNAL", !a.Asleep, 0, a.mainPanel(), a.size())}
		if a.Foldable {
			all = slices.Insert(all, 0, viewport("INTERNAL", false, 3, innerPanel, a.size()))
		}
		if a.Monitor {
			all = append(all, viewport("EXTERNAL", true, 2, monitorPanel, image.Pt(800, 450)))
		}
		c.say("DISPLAY MANAGER (dumpsys display)\n  mSafeMode=false\n  mViewports=[%s]", strings.Join(all, ", "))
	case "window displays", "window windows":
		if a.Monitor {
			c.say("  Display: mDisplayId=2 rootTasks=1\n  mCurrentFocus=null")
		}
		c.say("  Display: mDisplayId=0 rootTasks=2\n  mCurrentFocus=Window{5a1b2c3 u0 %s/%[1]s.Main}", a.App)
	case "window policy":
		c.say("    KeyguardServiceDelegate\n      showing=%t\n      inputRestricted=false\n      occluded=false\n      secure=%t\n      dreaming=false", a.Locked, a.Secret)
	case "power":
		c.say("Power Manager State:\n  mDirty=0x0\n  mWakefulness=%s\n  mWakefulnessChanging=false", map[bool]string{false: "Awake", true: "Dozing"}[a.Asleep])
	default:
		c.fail(0, "Can't find service: %s", args[0])
	}
}

func (a *Android) screencap(c *Call, args []string) {
	if a.NoPictures {
		c.Code = 1
		return
	}
	c.Stdout = append([]byte(a.Warning), a.picture(cmp.Or(option(args, "-d"), innerPanel))...)
}

func (a *Android) uiautomator(c *Call, args []string) {
	if a.DumpError != "" {
		c.fail(0, "ERROR: %s", a.DumpError)
		return
	}
	_ = os.WriteFile(args[1], a.hierarchy(), 0o644) // the real one only logs a failure
	c.say("UI hierchary dumped to: %s", args[1])
}

func (a *Android) input(c *Call, args []string) {
	switch {
	case a.NoInput:
		c.fail(255, "Exception occurred while executing '%s':\njava.lang.SecurityException: Injecting input events requires the caller to have the INJECT_EVENTS permission.\n"+
			"\tat com.android.server.input.InputManagerService.injectInputEventToTarget", args[0])
		return
	case args[0] == "text" && strings.ContainsFunc(args[1], func(r rune) bool { return r > unicode.MaxASCII }):
		c.fail(255, "Exception occurred while executing 'text':\njava.lang.NullPointerException: Attempt to get length of null array")
		return
	case args[0] == "text":
		args = []string{"text", strings.ReplaceAll(args[1], "%s", " ")}
		a.typed(args[1])
	case args[0] == "tap":
		x, _ := strconv.Atoi(args[1])
		y, _ := strconv.Atoi(args[2])
		a.tap(image.Pt(x, y))
	case args[0] == "keyevent":
		a.typed(map[string]string{"KEYCODE_ENTER": "\n", "KEYCODE_TAB": "\t"}[args[1]])
		a.Asleep = a.Asleep && args[1] != "KEYCODE_WAKEUP"
		if args[1] == "KEYCODE_HOME" {
			a.App = HomeApp
		}
	case !slices.Contains([]string{"swipe", "draganddrop", "keycombination", "-d"}, args[0]):
		c.say("Unknown command: %s", args[0])
		return
	}
	a.note(args...)
}

func (a *Android) typed(text string) {
	if a.Chat && !a.Lines && text == "\n" {
		a.User = ""
	} else if a.Focused {
		a.User += text
	}
}

func (a *Android) wm(_ *Call, args []string) {
	a.note(args...)
	a.Locked = a.Locked && (a.Secret || args[0] != "dismiss-keyguard")
}

func without(list []string, item string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(other string) bool { return other == item })
}

func (a *Android) am(c *Call, args []string) {
	if args[0] == "force-stop" {
		a.Running = without(a.Running, args[1])
		if a.App == args[1] {
			a.App = HomeApp
		}
		a.note(args...)
		return
	}
	component, url := option(args, "-n"), option(args, "-d")
	app, _, _ := strings.Cut(component, "/")
	c.say("Starting: Intent { dat=%s cmp=%s }", url, component)
	switch {
	case strings.HasPrefix(url, "https:"):
		app = "com.android.chrome"
	case url != "":
		c.fail(0, "Error: Activity not started, unable to resolve Intent { dat=%s }", url)
		return
	case !slices.Contains(a.Apps, app):
		c.fail(0, "Error type 3\nError: Activity class {%s} does not exist.", component)
		return
	}
	a.App, a.Running = app, append(without(a.Running, app), app)
	a.note("start", component+url)
	c.say("Status: ok\nLaunchState: COLD\nActivity: %s/.Main\nTotalTime: 212\nWaitTime: 215\nComplete", app)
}

func (a *Android) pidof(c *Call, args []string) {
	c.Code = 1
	if slices.Contains(a.Running, args[len(args)-1]) {
		c.Code = 0
		c.say("4321")
	}
}

// APK returns a file that installs as an app, with some bytes of ballast.
func APK(app string, ballast []byte) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	entry, _ := archive.CreateHeader(&zip.FileHeader{Name: app}) // a buffer takes everything
	_, _ = entry.Write(ballast)
	_ = archive.Close()
	return file.Bytes()
}

func (a *Android) pm(c *Call, args []string) {
	switch last := args[len(args)-1]; args[0] {
	case "list":
		apps := a.Apps
		if last != "-3" {
			apps = slices.Concat(apps, []string{"android", HomeApp})
		}
		for _, app := range apps {
			c.say("package:%s", app)
		}
	case "resolve-activity":
		if slices.Contains(a.Apps, last) {
			c.say("priority=0 preferredOrder=0 match=0x108000 specificIndex=-1 isDefault=false\n%s/.Main$Inner", last)
		} else {
			c.say("No activity found")
		}
	case "install":
		apk, err := zip.NewReader(bytes.NewReader(c.Stdin), int64(len(c.Stdin)))
		if err != nil || option(args, "-S") != strconv.Itoa(len(c.Stdin)) {
			c.Code = 1
			c.say("Failure [INSTALL_PARSE_FAILED_NOT_APK: Failed to parse base.apk]")
			return
		}
		a.Apps = append(without(a.Apps, apk.File[0].Name), apk.File[0].Name)
		a.note("install", apk.File[0].Name)
		c.say("Success")
	case "uninstall":
		if !slices.Contains(a.Apps, last) {
			c.say("Failure [DELETE_FAILED_INTERNAL_ERROR]")
			return
		}
		a.Apps = without(a.Apps, last)
		a.note(args...)
		c.say("Success")
	}
}

// logcat has 3,000 lines, of which every hundredth is an error of the app in front.
func (a *Android) logcat(c *Call, args []string) {
	least := map[string]string{}
	for _, arg := range args {
		if tag, level, ok := strings.Cut(arg, ":"); ok {
			least[tag] = level
		}
	}
	for n := 1; n <= 3000; n++ {
		pid, level, tag := 1000, "I", "System"
		if n%100 == 0 {
			pid, level, tag = 4321, "E", "Login"
		}
		const levels = "VDIWEFS"
		if strings.Index(levels, level) >= strings.Index(levels, cmp.Or(least[tag], least["*"])) && (pid == 4321 || !slices.Contains(args, "--pid=4321")) {
			c.say("01-02 03:04:05.678 %5d %5[1]d %s %-8s: line %d password=hunter2hunter2", pid, level, tag, n)
		}
	}
}
