// Package diagram describes the clients, services and calls of an experiment as a graph. It renders the graph as
// Mermaid source, or lays it out for the SVG in the report's HTML template.
package diagram

import (
	"fmt"
	"slices"

	"example.com/qsim/internal/format"
	"example.com/qsim/models/capacity"
	"example.com/qsim/models/spec"
	"example.com/qsim/report/internal/labels"
	"example.com/qsim/study/experiment"
)

// maxElements is the number of clients, services and calls above which a diagram is unreadable.
const maxElements = 120

// The kinds of node and box. The report's style sheet uses them as class names.
const (
	kindClient     = "client"
	kindService    = "service"
	kindBottleneck = "bottleneck"
	kindEdge       = "arrow"
)

// workloadKeys are the settings of a client that its node shows. Its edge shows the others.
var workloadKeys = []string{"rate", "users", "think", "arrivals", "instances"}

// Diagram is the graph of the clients and services of one point, and the calls between them.
type Diagram struct {
	Caption string
	nodes   []node // the clients, then the services
	edges   []edge
}

// node is a client or a service.
type node struct {
	kind, name string
	lines      []string
}

// edge is a client's requests to its target, or a service's call to another.
type edge struct {
	from, to int // indexes of nodes
	lines    []string
}

// New returns the diagram of point, or nil if point has too many clients, services and calls.
func New(point *experiment.Point) *Diagram {
	edges := point.Edges()
	if len(edges)+len(point.Services) > maxElements {
		return nil
	}
	d := &Diagram{
		Caption: "The system in " + point.String() +
			". Capacity and load are analytic estimates, before any event or retry.",
	}
	for _, client := range point.Clients {
		d.nodes = append(d.nodes, newClientNode(point, client))
	}
	estimate := point.Capacity()
	for _, service := range estimate.Services {
		isBottleneck := len(estimate.Services) > 1 && service.Service == estimate.Bottleneck().Service
		d.nodes = append(d.nodes, newServiceNode(point, service, isBottleneck))
	}
	for i, e := range edges {
		d.edges = append(d.edges, newEdge(point, i, e))
	}
	return d
}

func newClientNode(point *experiment.Point, client *spec.Client) node {
	load := labels.FormatRate(client.RateOrUsers(point.Load)) + " requests/s"
	if client.IsClosedLoop() {
		load = format.Plural(int(client.RateOrUsers(point.Load)), "user")
	}
	workload, _ := point.Tree().At(client.Path()).Split(workloadKeys...)
	lines := append([]string{load}, formatSettings(workload, "rate", "users")...)
	return node{kind: kindClient, name: client.Name, lines: lines}
}

func newServiceNode(point *experiment.Point, service capacity.ServiceLoad, isBottleneck bool) node {
	utilizationPercent := format.Number(100*service.Utilization(), 2)
	lines := []string{
		format.Plural(service.Tasks, "task") + " × " + format.Plural(service.Workers, "worker"),
		fmt.Sprintf("capacity %s/s, %s%% loaded", labels.FormatRate(service.Capacity), utilizationPercent),
	}
	lines = append(lines, formatSettings(point.Tree().At(service.Path()), "tasks", "workers", "call", "route")...)
	if isBottleneck {
		return node{kind: kindBottleneck, name: service.Name + " (bottleneck)", lines: lines}
	}
	return node{kind: kindService, name: service.Name, lines: lines}
}

// newEdge converts call, which is at edgeIndex among the edges of point.
func newEdge(point *experiment.Point, edgeIndex int, call spec.Edge) edge {
	serviceNodeIndex := func(name string) int { return len(point.Clients) + point.ServiceIndex(name) }
	e := edge{
		from:  edgeIndex, // The clients come first, in the same order, among both the edges and the nodes.
		to:    serviceNodeIndex(call.Target),
		lines: formatSettings(point.Tree().At(call.Path), append([]string{"target"}, workloadKeys...)...),
	}
	if call.From != nil {
		e.from = serviceNodeIndex(call.From.Name)
		if call.EndpointIndex > 0 { // Endpoint 0 is the service itself, and the others are its routes.
			e.lines = slices.Insert(e.lines, 0, "for "+call.From.Routes[call.EndpointIndex-1].Name)
		}
	}
	return e
}

// formatSettings returns a short line for each setting in table, as written in the experiment file, except those
// with omittedKeys.
func formatSettings(table experiment.Tree, omittedKeys ...string) []string {
	_, table = table.Split(omittedKeys...)
	var lines []string
	for _, key := range table.Keys() {
		if value := table.At(key); value.IsBool() {
			lines = append(lines, key)
		} else {
			lines = append(lines, key+": "+labels.FormatCompact(value))
		}
	}
	return lines
}
