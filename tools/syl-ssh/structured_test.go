package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

// synopses are the forms in Docker's CLI reference and kubectl's, as far as syl-ssh may use them.
var synopses = regexp.MustCompile(`^(?:` + strings.Join([]string{
	`docker container ls( --all| --size=false| --format \{\{json \.\}\})*`,
	`docker container stats( --no-stream| --format \{\{json \.\}\})*`,
	`docker (image|volume|network) ls --format \{\{json \.\}\}`,
	`docker container inspect \w\S*`,
	`docker container logs( --timestamps| --tail \d+)* \w\S*`,
	`kubectl get [a-z]+( --output=json| --namespace=\S+| --all-namespaces)*( \w\S*)?`,
	`kubectl logs( --timestamps| --tail=\d+| --previous| --container=\S+| --namespace=\S+)* \w\S*`,
}, "|") + `)$`)

// standIn puts a program on the host that records its arguments, and prints the file "answer".
func (l *lab) standIn(name string) {
	l.Write("bin/"+name, fmt.Sprintf("#!/bin/sh\ncd %s\necho %s \"$*\" >asked\nexec cat answer\n", l.Dir, name))
}

func (l *lab) structured(request, command, answer string, want ...string) {
	l.t.Helper()
	l.Write("answer", answer)
	r := l.ssh("confirmed", strings.Fields(request)...)
	if asked := strings.TrimSpace(l.Read("asked")); asked != command || !synopses.MatchString(asked) {
		l.t.Errorf("%s ran %s", request, asked)
	}
	if l.is(r, want...); strings.Contains(r.Line, "canary") {
		l.t.Errorf("a secret shows in %s", r.Line)
	}
}

func TestDocker(t *testing.T) {
	l := newLab(t)
	l.serve("web")
	l.standIn("docker")
	l.Env = append(l.Env, "SYL_SSH_INTEGRATIONS=Docker")
	const asJSON = " --format {{json .}}"
	row := `{"ID":"4c01db0b339c","Names":"app","Image":"shop:2","State":"running","Status":"Up 2 hours (unhealthy)","Ports":"","Command":"app canary"}` + "\n"
	const list = "docker container ls --all --size=false" + asJSON
	l.structured("docker web containers", list, row+row, "items.#", "2", "items.1.status", "Up 2 hours (unhealthy)")
	l.structured("docker web containers", list, row, "text", "name\tid\timage\tstate\tstatus\tports\napp\t4c01db0b339c\tshop:2\trunning\tUp 2 hours (unhealthy)\t-")
	l.structured("docker web containers", list, "", "items", "[]")
	l.structured("docker web containers --max-text 256", list, strings.Repeat(row, 50), "items.#", "3", "omitted", "47")
	l.structured("docker web stats", "docker container stats --no-stream"+asJSON, `{"Name":"app","CPUPerc":"0.07%","PIDs":"4"}`, "items.0.cpu", "0.07%")
	l.structured("docker web images", "docker image ls"+asJSON, `{"Repository":"shop","Tag":"2"}`, "items.0.tag", "2")
	l.structured("docker web volumes", "docker volume ls"+asJSON, `{"Name":"data","Driver":"local"}`, "items.0.driver", "local")
	l.structured("docker web networks", "docker network ls"+asJSON, `{"Name":"bridge","Scope":"local"}`, "items.0.scope", "local")
	l.structured("docker web container app", "docker container inspect app", `[{"Name":"/app","RestartCount":3,"Config":{"Env":["X=canary"]},
		"State":{"Status":"running","Health":{"Status":"unhealthy","Log":[{"Output":"ok"},{"Output":"no postgres://app:canary@db"}]}},
		"Mounts":[{"Destination":"/a"},{"Destination":"/b"}],"NetworkSettings":{"Networks":{"bridge":{}}}}]`,
		"items.0.health_output", "no postgres://app:[redacted]@db", "items.0.restarts", "3", "items.0.mounts", "/a,/b", "items.0.networks", "bridge")
	l.structured("docker web logs app --lines 5", "docker container logs --timestamps --tail 5 app", "up\ntoken=canary\n", "text", "up\ntoken=[redacted]\n")

	l.Write("answer", "<html>")
	l.ssh("failed/unavailable", "docker", "web", "containers")
	l.do("rm", "answer")
	l.has(l.ssh("failed/exit_status", "docker", "web", "logs", "app").Error.Message, "No such file")
}

func TestKubernetes(t *testing.T) {
	l := newLab(t)
	l.serve("web")
	l.standIn("kubectl")
	l.Env = append(l.Env, "SYL_SSH_INTEGRATIONS=kubernetes")
	pod := `{"kind":"Pod","metadata":{"name":"app-0","namespace":"prod"},"spec":{"nodeName":"n1","containers":[{"env":[{"name":"X","value":"canary"}]}]},
		"status":{"phase":"Running","containerStatuses":[{"ready":false,"restartCount":7,"state":{"waiting":{"reason":"CrashLoopBackOff"}},
		"lastState":{"terminated":{"reason":"OOMKilled"}}},{"ready":true,"restartCount":0,"state":{"running":{}}}]}}`
	list := func(item string) string { return `{"apiVersion":"v1","kind":"List","items":[` + item + `]}` }
	l.structured("kubernetes web pods", "kubectl get pods --output=json --all-namespaces", list(pod),
		"items.0.ready", "false,true", "items.0.restarts", "7,0", "items.0.waiting", "CrashLoopBackOff", "items.0.last_exit", "OOMKilled")
	l.structured("kubernetes web pods app-0 --namespace prod", "kubectl get pods --output=json --namespace=prod app-0", pod, "items.0.node", "n1")
	l.structured("kubernetes web jobs --namespace prod", "kubectl get jobs --output=json --namespace=prod", list(""), "items", "[]")
	l.structured("kubernetes web deployments", "kubectl get deployments --output=json --all-namespaces",
		list(`{"spec":{"replicas":3,"template":{"spec":{"containers":[{"image":"shop:2"}]}}},"status":{"readyReplicas":1}}`),
		"items.0.wanted", "3", "items.0.ready", "1", "items.0.images", "shop:2")
	l.structured("kubernetes web events", "kubectl get events --output=json --all-namespaces",
		list(`{"type":"Warning","reason":"BackOff","involvedObject":{"kind":"Pod","name":"app-0"},"message":"restarting"}`), "items.0.object", "app-0")
	l.structured("kubernetes web nodes", "kubectl get nodes --output=json",
		list(`{"status":{"conditions":[{"type":"DiskPressure","status":"False"},{"type":"Ready","status":"True"}]}}`), "items.0.ready", "True")
	l.structured("kubernetes web logs app-0 --namespace prod --container app --previous",
		"kubectl logs --timestamps --tail=100 --previous --container=app --namespace=prod app-0", "bye\n", "text", "bye\n")
}

func TestStructuredReadsAreEnabledDetectedAndExact(t *testing.T) {
	l := newLab(t)
	web := l.serve("web", "SetEnv PATH=DIR/bin") // none of this machine's own clients
	l.standIn("docker")
	l.do("ln", "-s", "/bin/sh", "bin/sh")
	offered := func() string { return l.do("syl-ssh", "--describe") }
	if strings.Contains(offered(), `"name":"docker"`) || l.Run("syl-ssh", "docker", "web", "containers").Exit != 64 {
		t.Error("docker is offered without being enabled")
	}
	l.Write(l.ConfigDir+"/env", "SYL_SSH_INTEGRATIONS=\"docker, kubernetes, coolify\"\r\n")
	l.has(offered(), `"name":"docker"`, `"name":"kubernetes"`, `"name":"coolify"`)
	s := l.Stream("syl-ssh")
	for _, request := range []string{
		`"docker","what":"rm","name":"app"`, `"docker","what":"logs"`, `"docker","what":"logs","name":"--follow"`, `"docker","what":"container","name":"a b"`,
		`"docker","what":"container","name":"app\n"`, `"docker","what":"images","name":"app"`, `"kubernetes","what":"secrets"`,
		`"kubernetes","what":"pods","name":"secret/db"`, `"kubernetes","what":"pods","namespace":"a --raw"`, `"kubernetes","what":"pods","previous":true`,
		`"kubernetes","what":"nodes","namespace":"prod"`, `"coolify","what":"deploy"`, `"coolify","what":"applications","uuid":"a1/restart"`,
		`"coolify","what":"logs","uuid":".."`, `"coolify","what":"services","uuid":"a?b"`,
	} {
		s.Want("failed/invalid", `{"host":"web","op":`+request+`}`)
	}
	if web.connections() != 0 {
		t.Error("a bad request made a connection")
	}
	l.is(s.Must(`{"op":"context","host":"web"}`), "integrations", `["docker"]`)
	l.has(s.Want("failed/unavailable", `{"op":"kubernetes","host":"web","what":"pods"}`).Error.Message, "kubectl is not on web")
	l.has(s.Want("failed/unavailable", `{"op":"coolify","host":"web","what":"servers"}`).Error.Hint, "SYL_COOLIFY_HOST")
}

// coolifyPages are the routes of Coolify's API reference that need only a token that reads.
var coolifyPages = map[string]string{
	"version":                             "4.0.0",
	"applications":                        `[{"uuid":"a1","name":"shop","status":"running:unhealthy","manual_webhook_secret_github":"canary"}]`,
	"applications/a1":                     `{"uuid":"a1","name":"shop","git_branch":"main"}`,
	"applications/a1/logs?lines=7":        `{"logs":"up\nDB_PASSWORD=canary\n"}`,
	"deployments":                         `{"1":{"deployment_uuid":"d1","status":"in_progress"},"0":{"deployment_uuid":"d2","status":"queued"}}`,
	"deployments/d1":                      `{"deployment_uuid":"d1","application_name":"shop","logs":"canary"}`,
	"deployments/applications/a1?take=10": `{"count":2,"deployments":[{"deployment_uuid":"d4","status":"failed","logs":"canary"},{"deployment_uuid":"d3","status":"finished"}]}`,
	"services":                            `[]`,
	"databases":                           `[{"uuid":"b1","image":"postgres:16","postgres_password":"canary"}]`,
	"servers":                             `[{"uuid":"s1","settings":{"is_reachable":true,"sentinel_token":"canary"}}]`,
	"projects":                            `[{"uuid":"p1","name":"shop"}]`,
	"resources":                           `[{"uuid":"a1","type":"application"}]`,
}

func TestCoolify(t *testing.T) {
	l := newLab(t)
	l.serve("web")
	l.serve("closed", "AllowTcpForwarding no")
	const token = "3|canary0123456789"
	var mu sync.Mutex
	var shownToken []string
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		route, given := strings.TrimPrefix(r.RequestURI, "/api/v1/"), r.Header.Get("Authorization")
		if given != "" {
			shownToken = append(shownToken, route)
		}
		switch page, known := coolifyPages[route]; {
		case r.Method != http.MethodGet:
			t.Errorf("%s %s", r.Method, route)
		case route == "health":
			fmt.Fprint(w, "OK")
		case route == "projects/moved":
			http.Redirect(w, r, "/elsewhere", http.StatusFound)
		case given != "Bearer "+token:
			http.Error(w, `{"message":"Unauthenticated."}`, http.StatusUnauthorized)
		case !known:
			http.Error(w, `{"message":"Application not found."}`, http.StatusNotFound)
		default:
			fmt.Fprint(w, page)
		}
	}))
	defer api.Close()
	l.Env = append(l.Env, "SYL_SSH_INTEGRATIONS=coolify", "SYL_COOLIFY_HOST=web", "SYL_COOLIFY_URL="+api.URL+"/")
	l.Write(l.ConfigDir+"/env", "SYL_COOLIFY_TOKEN="+token+"\n")
	l.is(l.ssh("confirmed", "context", "web"), "integrations", `["coolify"]`)
	shown := ""
	for request, want := range map[string][]string{
		"version": {"text", "4.0.0"}, "applications": {"items.0.status", "running:unhealthy"}, "applications a1": {"items.0.git_branch", "main"},
		"logs a1 --lines 7": {"text", "up\nDB_PASSWORD=[redacted]\n"}, "deployments": {"items.#.uuid", `["d1","d2"]`},
		"deployments d1": {"items.0.application", "shop"}, "services": {"items", "[]"}, "databases": {"items.0.image", "postgres:16"},
		"history a1": {"items.#.status", `["failed","finished"]`},
		"servers":    {"items.0.reachable", "true"}, "projects": {"items.0.name", "shop"}, "resources": {"items.0.type", "application"},
	} {
		r := l.ssh("confirmed", append([]string{"coolify", "web"}, strings.Fields(request)...)...)
		l.is(r, want...)
		shown += r.Line
	}
	l.has(shown, "Only queued and running")
	quoteStatus := func(string) string { return `{"complete":true,"quotes":["running:unhealthy"]}` }
	model := l.modelWithVerdict(quoteStatus, `ssh_coolify {"what":"applications"}`)
	l.is(l.Run("syl-companion", "web", "what is unhealthy?"), "outcome", "done")
	told := strings.Join(model.Bodies(), "")
	if l.has(told, "running:unhealthy"); strings.Contains(shown+told+l.Ledger(), "canary") {
		t.Errorf("a secret shows in %s", shown)
	}
	l.ssh("failed/not_found", "coolify", "web", "applications", "missing")
	l.ssh("failed/unavailable", "coolify", "web", "projects", "moved")
	with := func(outcome, host string, env ...string) string {
		t.Helper()
		return l.Want(outcome, "env", append(env, "syl-ssh", "coolify", host, "version")...).Error.Message
	}
	with("failed/denied", "web", "SYL_COOLIFY_TOKEN=wrong")
	l.has(with("failed/unavailable", "closed"), "not set up")
	l.has(with("failed/unavailable", "closed", "SYL_COOLIFY_HOST=closed"), "cannot reach") // so the way is through the host
	l.has(with("failed/unavailable", "web", "SYL_COOLIFY_URL="+api.URL+"/other"), "does not answer as Coolify")
	mu.Lock()
	defer mu.Unlock()
	if slices.ContainsFunc(shownToken, func(route string) bool { return route == "health" || route[0] == '/' }) {
		t.Errorf("the token went to %q", shownToken)
	}
}
