package spec

import (
	"slices"
	"strings"

	"example.com/qsim/diag"
)

// System is the settings of all clients and services at one instant.
type System struct {
	// Load multiplies every client's rate or number of users.
	Load     float64    `key:"load" default:"1"`
	Clients  []*Client  `key:"client" is:"required" example:"{ web = { target = \"api\", rate = 100 } }"`
	Services []*Service `key:"service" is:"required" example:"{ api = { work = \"10ms\" } }"`
}

// Validate reports a system that has no clients or no services.
func (s *System) Validate(report diag.Reporter) {
	if len(s.Clients) == 0 {
		report("client", "has no clients", "add [client.NAME], with a target and a rate")
	}
	if len(s.Services) == 0 {
		report("service", "has no services", "add [service.NAME], with its work")
	}
}

// ServiceIndex returns the index in Services of the named service, or -1. It ignores letter case.
func (s *System) ServiceIndex(name string) int {
	return slices.IndexFunc(s.Services, func(service *Service) bool { return strings.EqualFold(service.Name, name) })
}

// ClientIndex returns the index in Clients of the named client, or -1. It ignores letter case.
func (s *System) ClientIndex(name string) int {
	return slices.IndexFunc(s.Clients, func(client *Client) bool { return strings.EqualFold(client.Name, name) })
}

// HasCache reports whether any service or route has a cache.
func (s *System) HasCache() bool { return slices.ContainsFunc(s.Services, (*Service).HasCache) }

// SortByName sorts the clients, services, routes and calls, so that their order in a file does not determine the order
// of simultaneous events.
func (s *System) SortByName() {
	sortByName(s.Clients, func(client *Client) string { return client.Name })
	sortByName(s.Services, func(service *Service) string { return service.Name })
	for _, service := range s.Services {
		sortByName(service.Routes, func(route *Route) string { return route.Name })
		for _, endpoint := range service.Endpoints() {
			sortByName(endpoint.Calls, func(call *Call) string { return call.Name })
		}
	}
}

// sortByName ignores letter case. It does not write to items that are already sorted, because phases share slices.
func sortByName[T any](items []T, nameOf func(T) string) {
	compare := func(a, b T) int { return strings.Compare(strings.ToLower(nameOf(a)), strings.ToLower(nameOf(b))) }
	if !slices.IsSortedFunc(items, compare) {
		slices.SortFunc(items, compare)
	}
}
