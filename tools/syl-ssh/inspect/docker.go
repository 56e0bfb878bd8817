package inspect

import "strconv"

// DockerQuery is a request to Docker.
type DockerQuery struct {
	What  string `json:"what" syl:"arg,required" enum:"containers,container,logs,stats,images,volumes,networks" help:"What to read"`
	Name  string `json:"name" syl:"arg,log" help:"The container, for container and logs"`
	Lines int    `json:"lines" default:"100" min:"1" max:"10000" help:"Of logs"`
}

// Read is the command that answers the query.
func (q DockerQuery) Read() (Read, error) {
	list := func(columns string, words ...string) Read {
		return Read{Argv: append(append([]string{"docker"}, words...), "--format", "{{json .}}"), columns: columns}
	}
	read, name := Read{}, noName
	switch q.What {
	case "containers": // the template alone would make Docker measure every container's files
		read = list("name=Names id=ID image=Image state=State status=Status ports=Ports", "container", "ls", "--all", "--size=false")
	case "stats":
		read = list("name=Name cpu=CPUPerc memory=MemUsage network=NetIO disk=BlockIO pids=PIDs", "container", "stats", "--no-stream")
	case "images":
		read = list("repository=Repository tag=Tag id=ID size=Size created=CreatedAt", "image", "ls")
	case "volumes":
		read = list("name=Name driver=Driver mountpoint=Mountpoint", "volume", "ls")
	case "networks":
		read = list("name=Name id=ID driver=Driver scope=Scope", "network", "ls")
	case "container": // without Config.Env and the command line, where secrets live
		read, name = Read{Argv: []string{"docker", "container", "inspect", q.Name}, columns: "name=Name image=Config.Image state=State.Status " +
			"exit_code=State.ExitCode error=State.Error oom_killed=State.OOMKilled started=State.StartedAt restarts=RestartCount " +
			"health=State.Health.Status health_output=State.Health.Log|@reverse|0.Output restart_policy=HostConfig.RestartPolicy.Name " +
			"mounts=Mounts.#.Destination ports=NetworkSettings.Ports networks=NetworkSettings.Networks.@keys"}, requiredName
	case "logs":
		read, name = Read{Argv: []string{"docker", "container", "logs", "--timestamps", "--tail", strconv.Itoa(q.Lines), q.Name}, Log: true}, requiredName
	}
	return read, checkName("name", q.Name, `[a-zA-Z0-9][a-zA-Z0-9_.-]{0,254}`, name)
}
