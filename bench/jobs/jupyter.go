package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// jupyterSettings turn off all that would ask another host: news, updates and the list of extensions.
const jupyterSettings = `{
	"ServerApp": {"ip": "127.0.0.1", "port": %d, "port_retries": 0, "base_url": %q, "root_dir": %q, "allow_root": true, "open_browser": false},
	"IdentityProvider": {"token": ""},
	"LabApp": {"news_url": null, "check_for_updates_class": "jupyterlab.NeverCheckForUpdate", "extension_manager": "readonly"},
	"FileContentsManager": {"delete_to_trash": false}
}`

// startJupyter serves the files from dir/work.
func startJupyter(installed apps, dir string, files map[string]string, judge func() error) (*app, error) {
	port, err := freePort()
	if err != nil {
		return nil, err
	}
	base := privatePath()
	if err := writeFiles(dir+"/work", files); err != nil {
		return nil, err
	}
	err = writeFiles(dir+"/.jupyter", map[string]string{
		"jupyter_lab_config.json": fmt.Sprintf(jupyterSettings, port, base, dir+"/work"),
		"lab/user-settings/@jupyterlab/apputils-extension/notification.jupyterlab-settings": `{"fetchNews": "false", "checkForUpdates": false}`,
	})
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(installed.conda + "/jupyter-lab")
	cmd.Env = []string{"HOME=" + dir, "LANG=C.UTF-8", "PATH=" + installed.conda + ":" + os.Getenv("PATH")}
	url := fmt.Sprintf("http://127.0.0.1:%d%slab", port, base)
	stop, err := startServer(cmd, url)
	return &app{url: url, judge: judge, stop: stop}, err
}

const salesNotebook = `{"nbformat": 4, "nbformat_minor": 5,
	"metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"}},
	"cells": [
		{"id": "a", "cell_type": "markdown", "metadata": {}, "source": ["# Tax on sales"]},
		{"id": "b", "cell_type": "code", "metadata": {}, "execution_count": null, "outputs": [], "source": ["rate = 0.2"]},
		{"id": "c", "cell_type": "code", "metadata": {}, "execution_count": null, "outputs": [], "source": ["total = sum(range(2001))"]}
	]}`

type cell struct{ Source, Output string }

func startNotebook(installed apps, dir string) (*app, error) {
	want := []cell{{"# Tax on sales", ""}, {"rate = 0.25", ""}, {"total = sum(range(2001))", ""}, {"print(total * rate)", "500250.0\n"}}
	files := map[string]string{"sales.ipynb": salesNotebook, "notes.txt": "Ask about the rate.\n"}
	return startJupyter(installed, dir, files, holds(want, func() ([]cell, error) { return readCells(dir + "/work/sales.ipynb") }))
}

// readCells leaves out an empty last cell, which JupyterLab adds when the one before it is run.
func readCells(path string) (cells []cell, err error) {
	var notebook struct {
		Cells []struct {
			Source  []string
			Outputs []struct{ Text []string }
		}
	}
	err = readJSON(path, &notebook)
	for i, stored := range notebook.Cells {
		c := cell{Source: strings.Join(stored.Source, "")}
		for _, output := range stored.Outputs {
			c.Output += strings.Join(output.Text, "")
		}
		if c != (cell{}) || i < len(notebook.Cells)-1 {
			cells = append(cells, c)
		}
	}
	return cells, err
}

func startFiles(installed apps, dir string) (*app, error) {
	files := map[string]string{"draft.txt": "A good year.\n", "scratch.txt": "x\n", "2023.csv": "sold\n3\n", "2024.csv": "sold\n4\n"}
	want := map[string]string{"report.txt": files["draft.txt"], "archive/": "", "archive/2023.csv": files["2023.csv"], "2024.csv": files["2024.csv"]}
	return startJupyter(installed, dir, files, holds(want, func() (map[string]string, error) { return readFiles(dir + "/work") }))
}
