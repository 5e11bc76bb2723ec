package netzone

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/net/dns/dnsmessage"
)

// Every connection here is to a listener of the test's own. A second loopback address, which
// Linux has, plays the internet.
var (
	outside = netip.MustParseAddr("127.0.0.2")
	inside  = netip.MustParseAddr("127.0.0.1")
)

// names gives each look-up of a name the next of its addresses, and then stays with the last.
type names map[string][]netip.Addr

func (n names) resolver() *net.Resolver {
	var mu sync.Mutex
	answer := func(conn net.Conn) {
		defer conn.Close()
		var size uint16
		_ = binary.Read(conn, binary.BigEndian, &size)
		query, m := make([]byte, size), dnsmessage.Message{}
		if _, err := io.ReadFull(conn, query); err != nil || m.Unpack(query) != nil {
			return
		}
		q := m.Questions[0]
		m.Response, m.Authoritative, m.Additionals = true, true, nil
		mu.Lock()
		if addrs := n[q.Name.String()]; q.Type == dnsmessage.TypeA && len(addrs) > 0 {
			header := dnsmessage.ResourceHeader{Name: q.Name, Class: q.Class}
			m.Answers = []dnsmessage.Resource{{Header: header, Body: &dnsmessage.AResource{A: addrs[0].As4()}}}
			n[q.Name.String()] = addrs[min(1, len(addrs)-1):]
		}
		mu.Unlock()
		reply, _ := m.Pack()
		_, _ = conn.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(reply))), reply...))
	}
	return &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		client, server := net.Pipe()
		go answer(server)
		return client, nil
	}}
}

// site listens at an address, redirects to where ?to= says, and counts its requests.
func site(t *testing.T, at netip.Addr) (port string, requests *atomic.Int32) {
	listener, err := net.Listen("tcp", netip.AddrPortFrom(at, 0).String())
	if err != nil {
		t.Fatal(err)
	}
	requests = new(atomic.Int32)
	web := &httptest.Server{Listener: listener, Config: &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if requests.Add(1); r.FormValue("to") != "" {
				http.Redirect(w, r, r.FormValue("to"), http.StatusTemporaryRedirect)
			}
		}),
	}}
	web.Start()
	t.Cleanup(web.Close)
	_, port, _ = net.SplitHostPort(listener.Addr().String())
	return port, requests
}

func get(g *Guard, n names, proxy *url.URL, address string) error {
	g.resolver, g.zoneOf = n.resolver(), func(addr netip.Addr) Zone {
		if addr.Unmap() == outside {
			return Public
		}
		return Of(addr)
	}
	web := &http.Client{Transport: g.Transport(&http.Transport{Proxy: http.ProxyURL(proxy)})}
	defer web.CloseIdleConnections()
	response, err := web.Get(address)
	if err == nil {
		response.Body.Close()
	}
	return err
}

func isRefused(err error) bool {
	_, refused := errors.AsType[*RefusedError](err)
	return refused
}

func TestNoDNSAnswerLeadsAPublicServiceInward(t *testing.T) {
	public, _ := site(t, outside)
	local, reached := site(t, inside)
	for to, n := range map[string]names{
		"127.0.0.1":     {"own.invalid.": {outside}},
		"other.invalid": {"own.invalid.": {outside}, "other.invalid.": {inside}},
		"own.invalid":   {"own.invalid.": {outside, inside}},
	} {
		g := For("own.invalid")
		err := get(g, n, nil, "http://own.invalid:"+public+"/?to=http://"+to+":"+local)
		if !isRefused(err) || reached.Load() > 0 || g.Zone() != Public {
			t.Errorf("to %s: %v, with %d requests, in zone %d", to, err, reached.Load(), g.Zone())
		}
	}
}

func TestANameIsJudgedAgainAtEachConnection(t *testing.T) {
	public, _ := site(t, outside)
	local, reached := site(t, inside)
	n := names{"other.invalid.": {outside, inside}}
	err := get(OnlyPublic(), n, nil, "http://other.invalid:"+public+"/?to=http://other.invalid:"+local)
	if !isRefused(err) || reached.Load() > 0 {
		t.Errorf("%v, with %d requests", err, reached.Load())
	}
}

func TestAServiceMayLeadToItsOwnZoneAndToTheInternet(t *testing.T) {
	public, _ := site(t, outside)
	local, _ := site(t, inside)
	n := names{"own.invalid.": {inside}, "near.invalid.": {inside}, "far.invalid.": {outside}}
	for _, to := range []string{"near.invalid:" + local, "far.invalid:" + public} {
		if err := get(For("own.invalid"), n, nil, "http://own.invalid:"+local+"/?to=http://"+to); err != nil {
			t.Errorf("to %s: %v", to, err)
		}
	}
}

func TestALocalProxyIsUsedButNotSentInward(t *testing.T) {
	port, asked := site(t, inside)
	proxy := &url.URL{Scheme: "http", Host: "127.0.0.1:" + port}
	n := names{"own.invalid.": {outside}, "near.invalid.": {inside}}
	for to, refused := range map[string]bool{"near.invalid": true, "localhost": true, "only-the-proxy.invalid": false} {
		asked.Store(0)
		err := get(For("own.invalid"), n, proxy, "http://own.invalid/?to=http://"+to)
		if isRefused(err) != refused || (err == nil) == refused || (asked.Load() == 1) != refused {
			t.Errorf("to %s: %v, after %d requests", to, err, asked.Load())
		}
	}
}

func TestBehindAProxyNeitherItsOwnAnswerNorANumberLeadsAServiceInward(t *testing.T) {
	port, asked := site(t, inside)
	proxy := &url.URL{Scheme: "http", Host: "127.0.0.1:" + port}
	for _, to := range []string{"127.0.0.1", "2130706433", "0x7f.1", "127.1."} {
		asked.Store(0)
		err := get(For("own.invalid"), names{"own.invalid.": {inside}}, proxy, "http://own.invalid/?to=http://"+to)
		if err == nil || asked.Load() != 1 {
			t.Errorf("to %s: %v, after %d requests", to, err, asked.Load())
		}
	}
}

func TestWhereEachZoneMayLead(t *testing.T) {
	for _, c := range []struct {
		from    Zone
		url, to string
		want    bool
	}{
		{Public, "https://other.invalid", "203.0.113.7", true},
		{Public, "https://other.invalid", "10.0.0.1", false},
		{Public, "https://other.invalid", "::ffff:127.0.0.1", false},
		{Public, "https://other.invalid", "64:ff9b::10.0.0.1", false},
		{Public, "https://other.invalid", "0.0.0.0", false},
		{Public, "http://own.invalid", "10.0.0.1", false},
		{Public, "https://OWN.invalid.", "10.0.0.1", true},
		{Unknown, "https://other.invalid", "10.0.0.1", false},
		{Private, "https://other.invalid", "10.0.0.1", true},
		{Private, "https://other.invalid", "::1", false},
		{Private, "https://other.invalid", "fe80::1", false},
		{LinkLocal, "https://other.invalid", "fe80::1", false},
		{Loopback, "https://other.invalid", "127.0.0.2", true},
		{Loopback, "https://other.invalid", "10.0.0.1", true},
		{Loopback, "http://other.invalid", "10.0.0.1", false},
	} {
		g := For("own.invalid")
		g.zone = c.from
		u, _ := url.Parse(c.url)
		if got := g.allows(u)(netip.MustParseAddr(c.to)); got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}
