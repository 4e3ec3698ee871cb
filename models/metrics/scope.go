package metrics

import "example.com/qsim/models/spec"

// Scope is an entity that has a row of measurements: a client, the total of all clients, a service or a call.
type Scope struct {
	// Name is Total, or the path of the entity's table, such as service.api.call.db.
	Name string
	Kind ScopeKind
	// Label is Name without its keys, for display, such as "api → db".
	Label string
	Role  ScopeRole
}

// Total is the name of the scope that sums all clients.
const Total = "total"

// ScopeKind is the type of entity that a Scope measures.
type ScopeKind string

// The kinds of scope.
const (
	ClientScope  ScopeKind = "client"
	TotalScope   ScopeKind = "total"
	ServiceScope ScopeKind = "service"
	CallScope    ScopeKind = "call"
)

// ScopeRole is a bit mask that determines the columns of a scope.
type ScopeRole uint8

const (
	// CallerRole is the role of the clients, their total and the calls.
	CallerRole ScopeRole = 1 << iota
	// ServiceRole is the role of the services.
	ServiceRole
)

// Scopes returns the scopes of system in row order: the clients, their total, the services, and the calls.
func Scopes(system *spec.System) (scopes []Scope) {
	for _, client := range system.Clients {
		scopes = append(scopes, Scope{Name: client.Path(), Kind: ClientScope, Label: client.Name, Role: CallerRole})
	}
	scopes = append(scopes, Scope{Name: Total, Kind: TotalScope, Label: Total, Role: CallerRole})
	for _, service := range system.Services {
		scopes = append(scopes, Scope{Name: service.Path(), Kind: ServiceScope, Label: service.Name, Role: ServiceRole})
	}
	for _, edge := range system.Edges()[len(system.Clients):] {
		source := edge.From.Name
		if edge.EndpointIndex > 0 {
			source += "/" + edge.From.Routes[edge.EndpointIndex-1].Name
		}
		label := source + " → " + edge.Call.Name
		scopes = append(scopes, Scope{Name: edge.Path, Kind: CallScope, Label: label, Role: CallerRole})
	}
	return scopes
}
