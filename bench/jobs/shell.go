package main

import (
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"

	"github.com/coder/websocket"
	"github.com/creack/pty"
)

const wizard = `#!/bin/sh
printf 'Name of the site: '; read -r name
printf 'Port: '; read -r port
printf 'Write site.conf? [y/N] '; read -r sure
[ "$sure" = y ] || exit 1
echo "$name $port" >site.conf
echo "Done. The site's number is 73914."
`

func startSetup(installed apps, dir string) (*app, error) {
	files := map[string]string{"setup": wizard, "ports.txt": "8041 taken\n8057 free\n8063 taken\n"}
	want := maps.Clone(files)
	want["site.conf"] = "shop 8057\n"
	mux := routes(installed)
	mux.HandleFunc("/shell", func(w http.ResponseWriter, r *http.Request) { serveShell(w, r, dir) })
	return serve(mux, "terminal.html", holds(want, func() (map[string]string, error) { return readFiles(dir) })), writeFiles(dir, files)
}

// serveShell joins a WebSocket to a shell in dir, until the page goes.
func serveShell(w http.ResponseWriter, r *http.Request, dir string) {
	socket, err := websocket.Accept(w, r, nil)
	if err != nil {
		return // Accept has answered
	}
	shell := exec.Command("sh")
	shell.Dir = dir
	shell.Env = []string{"PATH=" + os.Getenv("PATH"), "PS1=$ ", "TERM=xterm"}
	terminal, err := pty.StartWithSize(shell, &pty.Winsize{Rows: 24, Cols: 80})
	if err != nil {
		_ = socket.Close(websocket.StatusInternalError, err.Error())
		return
	}
	defer terminal.Close()
	screen := websocket.NetConn(r.Context(), socket, websocket.MessageBinary)
	go func() { _, _ = io.Copy(screen, terminal) }()
	for err == nil {
		var keys []byte
		if _, keys, err = socket.Read(r.Context()); err == nil {
			_, err = terminal.Write(keys)
		}
	}
	_ = shell.Process.Kill()
	_ = shell.Wait()
}
