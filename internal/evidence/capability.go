package evidence

// Capability is one kind of power that a tool has.
type Capability string

// The capabilities.
const (
	CapExec         Capability = "exec"
	CapRead         Capability = "fs:read"
	CapWrite        Capability = "fs:write"
	CapEgress       Capability = "net:egress"
	CapDB           Capability = "db"
	CapSecrets      Capability = "secrets"
	CapDestructive  Capability = "destructive"
	CapServiceRead  Capability = "service:read"
	CapServiceWrite Capability = "service:write"
)

// Level sums up a server's power. It is no verdict: see the grade for that.
type Level string

// The capability levels.
const (
	LevelMinimal  Level = "minimal"
	LevelModerate Level = "moderate"
	LevelHigh     Level = "high"
	LevelCritical Level = "critical"
)

// Tag is a capability with the reason for it.
type Tag struct {
	Capability Capability `json:"capability"`
	Reason     string     `json:"reason"`
}

// Tags is a tool's capabilities, each at most once.
type Tags []Tag

// Has reports whether any of the capabilities is among the tags.
func (t Tags) Has(anyOf ...Capability) bool {
	for _, tag := range t {
		for _, c := range anyOf {
			if tag.Capability == c {
				return true
			}
		}
	}
	return false
}

// Power is what one tool says it does, what its code shows, and what it was seen to do.
type Power struct {
	Tool     string `json:"tool"`
	Declared Tags   `json:"declared"`
	InSource Tags   `json:"in_source,omitempty"`
	Observed Tags   `json:"observed"`
	Roles    Role   `json:"-"`
}

// Role is a set of the parts that a tool can play in a toxic flow.
type Role uint8

// The roles.
const (
	RoleUntrusted Role = 1 << iota // brings in what strangers wrote
	RolePrivate                    // reads private data
	RoleOutlet                     // can get data to a stranger
)
