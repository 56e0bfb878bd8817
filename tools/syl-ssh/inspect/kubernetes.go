package inspect

import (
	"cmp"
	"strconv"

	"github.com/syl-tools/syl/lib/wire"
)

// KubernetesQuery is a request to kubectl. Secrets and config maps cannot be asked for.
type KubernetesQuery struct {
	What      string `json:"what" syl:"arg,required" enum:"pods,logs,deployments,statefulsets,daemonsets,jobs,services,ingresses,events,nodes,namespaces" help:"What to read"`
	Name      string `json:"name" syl:"arg,log" help:"One of them; the pod, for logs"`
	Namespace string `json:"namespace" syl:"log" help:"By default all for a list, and kubectl's own for a name"`
	Container string `json:"container" syl:"rare,log" help:"Of logs"`
	Previous  bool   `json:"previous" help:"The logs from before the last restart"`
	Lines     int    `json:"lines" default:"100" min:"1" max:"10000" help:"Of logs"`
}

const (
	named      = "name=metadata.name "
	namespaced = "namespace=metadata.namespace " + named
	replicated = namespaced + "wanted=spec.replicas ready=status.readyReplicas updated=status.updatedReplicas images=spec.template.spec.containers.#.image"
)

var kubernetesColumns = map[string]string{
	"pods": namespaced + "phase=status.phase ready=status.containerStatuses.#.ready restarts=status.containerStatuses.#.restartCount " +
		"waiting=status.containerStatuses.#.state.waiting.reason last_exit=status.containerStatuses.#.lastState.terminated.reason node=spec.nodeName",
	"deployments":  replicated,
	"statefulsets": replicated,
	"daemonsets":   namespaced + "wanted=status.desiredNumberScheduled ready=status.numberReady images=spec.template.spec.containers.#.image",
	"jobs":         namespaced + "active=status.active succeeded=status.succeeded failed=status.failed",
	"services":     namespaced + "type=spec.type cluster_ip=spec.clusterIP ports=spec.ports.#.port",
	"ingresses":    namespaced + "class=spec.ingressClassName hosts=spec.rules.#.host",
	"events":       "namespace=metadata.namespace time=lastTimestamp type reason kind=involvedObject.kind object=involvedObject.name count message",
	"nodes":        named + `ready=status.conditions.#(type=="Ready").status unschedulable=spec.unschedulable version=status.nodeInfo.kubeletVersion`,
	"namespaces":   named + "phase=status.phase",
}

// Read is the command that answers the query.
func (q KubernetesQuery) Read() (Read, error) {
	const label, subdomain = `[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?`, `[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?`
	read := Read{Argv: []string{"kubectl", "get", q.What, "--output=json"}, columns: kubernetesColumns[q.What]}
	name, namespace, container := optionalName, optionalName, noName
	switch {
	case q.What == "logs":
		read = Read{Argv: []string{"kubectl", "logs", "--timestamps", "--tail=" + strconv.Itoa(q.Lines)}, Log: true}
		name, container = requiredName, optionalName
	case q.Previous:
		return read, wire.Errorf(wire.CodeInvalid, "previous is for logs")
	case q.What == "nodes" || q.What == "namespaces":
		namespace = noName
	}
	for _, option := range []struct {
		given bool
		word  string
	}{
		{q.Previous, "--previous"}, {q.Container != "", "--container=" + q.Container}, {q.Namespace != "", "--namespace=" + q.Namespace},
		{q.Namespace == "" && q.Name == "" && namespace != noName, "--all-namespaces"}, {q.Name != "", q.Name},
	} {
		if option.given {
			read.Argv = append(read.Argv, option.word)
		}
	}
	return read, cmp.Or(checkName("name", q.Name, subdomain, name), checkName("namespace", q.Namespace, label, namespace),
		checkName("container", q.Container, label, container))
}
