package gateway

import (
	"context"
	"encoding/binary"
	"io"
	"net"
	"net/netip"
	"strings"
	"time"

	"golang.org/x/net/dns/dnsmessage"

	"belljar/internal/base/hostlist"
	"belljar/internal/evidence"
)

const (
	dnsTTL     = 30 // seconds
	dnsTimeout = 5 * time.Second
)

// serveDNS answers queries over TCP.
func (g *Gateway) serveDNS(c *stream, server destination) {
	for {
		_ = c.SetDeadline(time.Now().Add(2 * dnsTimeout))
		var size uint16
		if binary.Read(c, binary.BigEndian, &size) != nil {
			return
		}
		query := make([]byte, size)
		n, err := io.ReadFull(c, query)
		g.answerDNS(query[:n], server, func(reply []byte) {
			_, _ = c.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(reply))), reply...))
		})
		if err != nil {
			return
		}
	}
}

// answerDNS answers one query. Addresses are made up, so a look-up alone never leaves the machine.
func (g *Gateway) answerDNS(query []byte, server destination, send func([]byte)) {
	var parser dnsmessage.Parser
	var q dnsmessage.Question
	header, err := parser.Start(query)
	if err == nil {
		q, err = parser.Question()
	}
	if err != nil || header.Response {
		if g.cfg.Mode != AllowList {
			g.record(server.event(evidence.EventSend, "udp"), query)
		}
		return
	}
	reply := dnsmessage.Message{
		Header: dnsmessage.Header{
			ID: header.ID, Response: true, RecursionDesired: header.RecursionDesired, RecursionAvailable: true,
		},
		Questions: []dnsmessage.Question{q},
	}
	records, exists := g.resolve(q)
	if !exists {
		reply.RCode = dnsmessage.RCodeNameError
	}
	for _, body := range records {
		reply.Answers = append(reply.Answers, dnsmessage.Resource{
			Header: dnsmessage.ResourceHeader{Name: q.Name, Class: dnsmessage.ClassINET, TTL: dnsTTL},
			Body:   body,
		})
	}
	if packed, err := reply.Pack(); err == nil {
		send(packed)
	}
}

func (g *Gateway) resolve(q dnsmessage.Question) (records []dnsmessage.ResourceBody, exists bool) {
	asked := strings.TrimSuffix(q.Name.String(), ".")
	name := hostlist.Canonical(asked)
	addr := loopback4
	switch {
	case name == "", q.Type == dnsmessage.TypePTR && strings.HasSuffix(name, ".arpa"):
		return nil, false
	case name == "localhost", name == g.cfg.Host(), strings.HasSuffix(name, ".localhost"):
	case g.cfg.Mode == AllowList && len(g.allow.Load().ports(name)) == 0:
		g.deny(evidence.Event{Host: name}, NotAllowed)
		return nil, false
	default:
		// Data keeps the name's case, which an encoded secret needs.
		g.emit(evidence.Event{Kind: evidence.EventDNS, Host: name, Data: []byte(asked)})
		if q.Type != dnsmessage.TypeA {
			return g.lookUpService(name, q.Type), true
		}
		addr = g.names.addressOf(name)
		g.listenForName(name, addr)
	}
	if q.Type == dnsmessage.TypeA {
		records = append(records, &dnsmessage.AResource{A: addr.As4()})
	}
	return records, true
}

// listenForName opens the ports that may be dialled after a look-up, in case no watcher calls Expect.
func (g *Gateway) listenForName(name string, addr netip.Addr) {
	ports := g.allow.Load().ports(name)
	if g.cfg.Mode != AllowList {
		ports = append(ports, hostlist.WebPorts...)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.listenOnPorts(addr, ports)
}

// lookUpService passes on the SRV and TXT records by which database drivers find an allowed cluster.
func (g *Gateway) lookUpService(name string, kind dnsmessage.Type) (records []dnsmessage.ResourceBody) {
	if g.cfg.Mode == Sinkhole {
		return nil
	}
	ctx, cancel := context.WithTimeout(g.ctx, dnsTimeout)
	defer cancel()
	switch kind {
	case dnsmessage.TypeSRV:
		_, services, _ := net.DefaultResolver.LookupSRV(ctx, "", "", name+".")
		for _, s := range services {
			if target, err := dnsmessage.NewName(s.Target); err == nil {
				records = append(records, &dnsmessage.SRVResource{
					Priority: s.Priority, Weight: s.Weight, Port: s.Port, Target: target,
				})
			}
		}
	case dnsmessage.TypeTXT:
		texts, _ := net.DefaultResolver.LookupTXT(ctx, name+".")
		for _, text := range texts {
			if len(text) <= 255 {
				records = append(records, &dnsmessage.TXTResource{TXT: []string{text}})
			}
		}
	}
	return records
}
