package spec

import (
	"slices"
	"strings"
)

// Edge is a client or a call, as an edge of the call graph.
type Edge struct {
	// Path is the path of the client's or call's table, and the name of its scope.
	Path string
	// Target is the name of the called service.
	Target string
	*Caller
	// Client is nil for a call.
	Client *Client
	// Call, From and EndpointIndex are zero for a client. Call belongs to From.Endpoints()[EndpointIndex].
	Call          *Call
	From          *Service
	EndpointIndex int
}

// Edges returns the clients, followed by the calls in order of service and endpoint.
func (s *System) Edges() (edges []Edge) {
	for _, client := range s.Clients {
		edges = append(edges, Edge{Path: client.Path(), Target: client.Target, Caller: &client.Caller, Client: client})
	}
	for _, service := range s.Services {
		for i, endpoint := range service.Endpoints() {
			for _, call := range endpoint.Calls {
				edges = append(edges, Edge{
					Path:          service.EndpointPath(i) + ".call." + call.Name,
					Target:        call.targetName(),
					Caller:        &call.Caller,
					Call:          call,
					From:          service,
					EndpointIndex: i,
				})
			}
		}
	}
	return edges
}

// Graph is the call graph of a System, with its edges indexed by service.
type Graph struct {
	*System
	// ClientEdges holds the edges of the clients, in order.
	ClientEdges []Edge
	// Incoming holds the clients and calls that target each service, and Outgoing the calls of each service.
	Incoming, Outgoing map[*Service][]Edge
	// TopologicalOrder lists each service before those that it calls. It is not valid if there is a Cycle.
	TopologicalOrder []*Service
	// Cycle holds the calls of the first cycle found, in order, or is nil.
	Cycle []Edge

	servicesByLowerName map[string]*Service
}

// Graph builds the call graph of s. The target of every client and call must exist.
func (s *System) Graph() *Graph {
	g := &Graph{
		System:              s,
		Incoming:            map[*Service][]Edge{},
		Outgoing:            map[*Service][]Edge{},
		servicesByLowerName: map[string]*Service{},
	}
	for _, service := range s.Services {
		g.servicesByLowerName[strings.ToLower(service.Name)] = service
	}
	for _, edge := range s.Edges() {
		target := g.TargetService(edge)
		g.Incoming[target] = append(g.Incoming[target], edge)
		if edge.Client != nil {
			g.ClientEdges = append(g.ClientEdges, edge)
		} else {
			g.Outgoing[edge.From] = append(g.Outgoing[edge.From], edge)
		}
	}
	visited := map[*Service]bool{}
	for _, service := range s.Services {
		g.visitDepthFirst(service, nil, visited)
	}
	slices.Reverse(g.TopologicalOrder)
	return g
}

// visitDepthFirst appends service to g.TopologicalOrder after the services that it calls, or sets g.Cycle.
// callStack holds the calls that led to service.
func (g *Graph) visitDepthFirst(service *Service, callStack []Edge, visited map[*Service]bool) {
	if visited[service] || g.Cycle != nil {
		return
	}
	if i := slices.IndexFunc(callStack, func(edge Edge) bool { return edge.From == service }); i >= 0 {
		g.Cycle = slices.Clone(callStack[i:])
		return
	}
	for _, edge := range g.Outgoing[service] {
		g.visitDepthFirst(g.TargetService(edge), append(callStack, edge), visited)
	}
	visited[service] = true
	g.TopologicalOrder = append(g.TopologicalOrder, service)
}

// TargetService returns the service that edge calls.
func (g *Graph) TargetService(edge Edge) *Service {
	return g.servicesByLowerName[strings.ToLower(edge.Target)]
}

// TargetEndpoint returns the endpoint that edge calls. Its route must exist.
func (g *Graph) TargetEndpoint(edge Edge) *Endpoint {
	service := g.TargetService(edge)
	return service.Endpoints()[service.EndpointIndex(edge.Route)]
}

// ReachableServices reports, for each element of s.Services, whether requests from clients can reach it through
// calls for which shouldFollow returns true.
func (s *System) ReachableServices(clients []*Client, shouldFollow func(*Call) bool) []bool {
	graph := s.Graph()
	isServiceReached := make([]bool, len(s.Services))
	isEndpointReached := map[*Endpoint]bool{}
	markTarget := func(edge Edge) {
		isServiceReached[slices.Index(s.Services, graph.TargetService(edge))] = true
		isEndpointReached[graph.TargetEndpoint(edge)] = true
	}
	for _, edge := range graph.ClientEdges {
		if slices.Contains(clients, edge.Client) {
			markTarget(edge)
		}
	}
	for _, service := range graph.TopologicalOrder {
		endpoints := service.Endpoints()
		for _, edge := range graph.Outgoing[service] {
			if isEndpointReached[endpoints[edge.EndpointIndex]] && shouldFollow(edge.Call) {
				markTarget(edge)
			}
		}
	}
	return isServiceReached
}
