package main

import (
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"slices"
)

// nodeRedSettings turn off all that would ask another host, telemetry and the catalogue of nodes, and the welcome tour.
const nodeRedSettings = `module.exports = {
	uiHost: "127.0.0.1", uiPort: %d, httpAdminRoot: %q, flowFile: "flows.json", credentialSecret: false,
	telemetry: {enabled: false, updateNotification: false},
	externalModules: {autoInstall: false, palette: {allowInstall: false}},
	editorTheme: {tours: false, palette: {catalogues: []}, projects: {enabled: false}},
}`

const unansweredFlow = `[
	{"id": "tab", "type": "tab", "label": "Greeter"},
	{"id": "in", "type": "http in", "z": "tab", "url": "/hello", "method": "get", "x": 120, "y": 100, "wires": [["greet"]]},
	{"id": "greet", "type": "function", "z": "tab", "name": "Greet", "func": "return msg;", "outputs": 1, "x": 300, "y": 100, "wires": [[]]}
]`

// deployed is the types of the stored nodes, and what the running flow answers.
type deployed struct {
	Types  []string
	Answer string
}

func startFlow(installed apps, dir string) (*app, error) {
	port, err := freePort()
	if err != nil {
		return nil, err
	}
	base := privatePath()
	if err := writeFiles(dir, map[string]string{"settings.js": fmt.Sprintf(nodeRedSettings, port, base), "flows.json": unansweredFlow}); err != nil {
		return nil, err
	}
	cmd := exec.Command(installed.conda+"/node", installed.npm+"/node-red/red.js", "--userDir", dir)
	cmd.Env = []string{"HOME=" + dir}
	origin := fmt.Sprintf("http://127.0.0.1:%d", port)
	stop, err := startServer(cmd, origin+base)
	want := deployed{Types: []string{"function", "http in", "http response", "tab"}, Answer: "Hello"}
	return &app{url: origin + base, stop: stop, judge: holds(want, func() (deployed, error) { return readDeployed(dir, origin) })}, err
}

func readDeployed(dir, origin string) (got deployed, err error) {
	var nodes []struct{ Type string }
	if err := readJSON(dir+"/flows.json", &nodes); err != nil {
		return got, err
	}
	for _, node := range nodes {
		got.Types = append(got.Types, node.Type)
	}
	slices.Sort(got.Types)
	response, err := (&http.Client{Timeout: storeLimit}).Get(origin + "/hello")
	if err != nil {
		return got, fmt.Errorf("the flow of %q does not answer: %w", got.Types, err)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	got.Answer = string(answer)
	return got, err
}
