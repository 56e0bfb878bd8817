package main

import (
	"slices"
	"strings"

	"github.com/syl-tools/syl/lib/tool"
	"github.com/syl-tools/syl/tools/syl-ssh/held"
	"github.com/syl-tools/syl/tools/syl-ssh/inspect"
)

// survey prints "NAME VALUE" lines. It starts no service's client and never tries sudo, which would be logged.
const survey = `exec 2>/dev/null
echo "hostname $(uname -n)"
echo "kernel $(uname -srm)"
sed -n 's/^PRETTY_NAME="*\([^"]*\).*/os \1/p' /etc/os-release
echo "user $(id)"
echo "home $HOME"
echo "shell $SHELL"
echo "init $(cat /proc/1/comm)"
echo "time $(date +%Y-%m-%dT%H:%M:%S%z)"
echo "uptime $(uptime)"
echo "cpus $(getconf _NPROCESSORS_ONLN)"
awk '/^MemTotal/ { total = $2 } /^MemAvailable/ { printf "memory %d MiB available of %d\n", $2 / 1024, total / 1024 }' /proc/meminfo
df -Pk / | awk 'NR == 2 { printf "disk / is %s full, %d MiB free\n", $5, $4 / 1024 }'
for program in systemctl journalctl rc-service docker podman kubectl apt-get dnf yum apk pacman sudo python3 git curl ss; do
	command -v $program >/dev/null && echo "program $program"
done
true`

type hostContext struct {
	Endpoint string `json:"endpoint"`
	Via      string `json:"via,omitempty"`
	Hostname string `json:"hostname,omitempty"`
	OS       string `json:"os,omitempty"`
	Kernel   string `json:"kernel,omitempty"`
	User     string `json:"user,omitempty"`
	Home     string `json:"home,omitempty"`
	Shell    string `json:"shell,omitempty"`
	Init     string `json:"init,omitempty"`
	Time     string `json:"time,omitempty"`
	Uptime   string `json:"uptime,omitempty"`
	CPUs     string `json:"cpus,omitempty"`
	Memory   string `json:"memory,omitempty"`
	Disk     string `json:"disk,omitempty"`

	Programs []string `json:"programs"`
	// Integrations are the structured reads that are both enabled and detected.
	Integrations []string     `json:"integrations"`
	InDoubt      []tool.Doubt `json:"in_doubt,omitempty"`
}

func describeHost(c *tool.Call, r *onHost) (*hostContext, error) {
	out, err := held.Fetch.Do(c, r.route, survey)
	if err != nil {
		return nil, err
	}
	h := &hostContext{Endpoint: r.route.Endpoint(), Programs: []string{}, Integrations: []string{}, InDoubt: c.Doubts()}
	elsewhere, err := r.taintsUnderOtherNames(c)
	if err != nil {
		return nil, err
	}
	for _, t := range elsewhere {
		h.InDoubt = append(h.InDoubt, tool.Doubt{Time: t.Time, Op: t.Op, Command: t.Command, Run: t.Run, Intent: t.Intent})
	}
	if r.route.Jump != nil {
		h.Via = r.route.Jump.Endpoint()
	}
	facts := map[string]*string{
		"hostname": &h.Hostname, "os": &h.OS, "kernel": &h.Kernel, "user": &h.User, "home": &h.Home, "shell": &h.Shell, "init": &h.Init,
		"time": &h.Time, "uptime": &h.Uptime, "cpus": &h.CPUs, "memory": &h.Memory, "disk": &h.Disk,
	}
	const maxSurvey = 4 << 10
	for line := range strings.Lines(tool.RedactPart(string(out.Stdout), 0, min(len(out.Stdout), maxSurvey))) {
		name, value, _ := strings.Cut(line, " ")
		value = strings.Join(strings.Fields(value), " ")
		if name == "program" {
			h.Programs = append(h.Programs, value)
		} else if fact := facts[name]; fact != nil {
			*fact = value
		}
	}
	for _, one := range [][2]string{{inspect.Docker, "docker"}, {inspect.Kubernetes, "kubectl"}} {
		if inspect.Enabled(one[0]) && slices.Contains(h.Programs, one[1]) {
			h.Integrations = append(h.Integrations, one[0])
		}
	}
	if inspect.Enabled(inspect.Coolify) {
		if _, err := r.detectCoolify(c); err == nil {
			h.Integrations = append(h.Integrations, inspect.Coolify)
		}
	}
	return h, nil
}
