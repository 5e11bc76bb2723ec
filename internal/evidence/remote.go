package evidence

// Reach says from where an endpoint can be reached, judging by its address.
type Reach string

// The reaches.
const (
	ReachLoopback Reach = "loopback"
	ReachPrivate  Reach = "private"
	ReachPublic   Reach = "public"
)

// Remote is what was learned about an HTTP endpoint.
type Remote struct {
	URL       string `json:"url"` // secrets masked
	Transport string `json:"transport"`
	Reach     Reach  `json:"reach,omitempty"`

	// PlainHTTP is set where any request went without TLS to another machine.
	PlainHTTP bool `json:"plain_http,omitempty"`
	// Credentials names what was sent to prove who is asking: "the Authorization header".
	Credentials []string `json:"credentials,omitempty"`
	// Anonymous is set where the tools were listed with no credentials.
	Anonymous bool `json:"anonymous,omitempty"`
	// OffersSignIn is set where it publishes OAuth metadata, so calls may need more than listing did.
	OffersSignIn bool `json:"offers_sign_in,omitempty"`
	// ForeignOrigin is the value of an Origin header that it should have refused, and did not.
	ForeignOrigin string `json:"foreign_origin,omitempty"`
}
