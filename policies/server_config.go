package policies

// ServerConfig holds the settings of every policy of one task. A nil field disables its policy.
type ServerConfig struct {
	// Workers is the number of attempts that can be in service at once.
	Workers     int          `key:"workers" is:"positive" default:"1" max:"1e9"`
	Queue       QueueConfig  `key:"queue"`
	Quota       *QuotaConfig `key:"quota"`
	Shed        *ShedConfig  `key:"shed"`
	Concurrency *LimitConfig `key:"concurrency"`
	// Admission lists registered policies. They apply in order, after Quota, Shed and Concurrency.
	Admission []AdmissionConfig `key:"admission" is:"unwrapped"`
	Degrade   *DegradeConfig    `key:"degrade"`
}

// Policies lists the enabled policies of a resolved config, except those of the queue, in the order that they apply.
func (c ServerConfig) Policies() (enabled []EnabledPolicy) {
	if c.Quota != nil {
		enabled = append(enabled, EnabledPolicy{Key: "quota", Traits: quotaTraits})
	}
	if c.Shed != nil {
		enabled = append(enabled, EnabledPolicy{Key: "shed", Traits: shedTraits})
	}
	if c.Concurrency != nil {
		limit := c.Concurrency.describe()
		limit.RejectsOnArrival = true
		enabled = append(enabled, limit)
	}
	for _, admission := range c.Admission {
		traits := admission.Settings.Traits()
		traits.RejectsOnArrival = true // An AdmissionPolicy has no other effect.
		enabled = append(enabled, EnabledPolicy{Key: "admission", Kind: admission.Kind, Traits: traits})
	}
	if c.Degrade != nil {
		enabled = append(enabled, EnabledPolicy{Key: "degrade", Traits: degradeTraits})
	}
	return enabled
}

// Traits returns the union of the traits of the queue and of every enabled policy of a resolved config.
func (c ServerConfig) Traits() Traits { return unionOfTraits(c.Policies()).union(c.Queue.Traits()) }

// ServiceTable is a ServerConfig as a service's table in an experiment file has it, with two more keys that only
// the simulator acts on: queue.shared, and degrade.work of type Work.
type ServiceTable[Work any] struct {
	// The Queue and Degrade of ServerConfig are shadowed and stay zero. Config returns the complete value.
	ServerConfig
	Queue   QueueTable          `key:"queue"`
	Degrade *DegradeTable[Work] `key:"degrade"`
}

// QueueTable is the queue table of a [ServiceTable].
type QueueTable struct {
	// Shared makes one queue feed all the tasks of the service. Its attempts survive their crashes.
	Shared bool `key:"shared"`
	QueueConfig
}

// DegradeTable is the degrade table of a [ServiceTable].
type DegradeTable[Work any] struct {
	DegradeConfig
	// Work is the service time of a degraded attempt. Nil leaves it unchanged.
	Work *Work `key:"work"`
}

// Config returns the settings of the policies.
func (t *ServiceTable[Work]) Config() ServerConfig {
	config := t.ServerConfig
	config.Queue = t.Queue.QueueConfig
	if t.Degrade != nil {
		config.Degrade = &t.Degrade.DegradeConfig
	}
	return config
}

// Policies is [ServerConfig.Policies] of t.Config().
func (t *ServiceTable[Work]) Policies() []EnabledPolicy { return t.Config().Policies() }

// Traits is [ServerConfig.Traits] of t.Config().
func (t *ServiceTable[Work]) Traits() Traits { return t.Config().Traits() }
