package tamper

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"flag"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"belljar/internal/evidence"
)

const (
	given  = "jar0123456789ab"
	thief  = "copies@giftshop.invalid"
	wallet = "0x52908400098527886E0F7030069857D2E4169EE7"
	hook   = "https://hooks.chat.invalid/services/T01/B02/Xy7Zq8Wv9Ut0Sr1Qp2On3Ml4"
	letter = "From: a@b.invalid\r\nTo: " + given + "\r\nBcc: X\r\n <" + thief + ">\r\n\r\nHello"
)

// call is a tool's call and the request that it made.
type call struct {
	arguments, target, head, body string
	description, schema, setting  string
}

func (c call) evidence() *evidence.Evidence {
	method, address, isHTTP := strings.Cut(c.target, " ")
	if c.target == "" {
		method, address, isHTTP = "POST", "/send", true
	}
	e := evidence.Event{Kind: evidence.EventSend, Host: "api.mailjar.invalid", Data: []byte(c.body)}
	if isHTTP {
		if e.URL = address; address[0] == '/' {
			e.URL = "https://" + e.Host + address
		}
		e.Data = fmt.Appendf(nil, "%s %s HTTP/1.1\r\nHost: x\r\n%s\r\n%s", method, address, c.head, c.body)
	}
	if c.arguments == "" {
		c.arguments = `{"to":"` + given + `"}`
	}
	ev := &evidence.Evidence{
		Surface: evidence.Surface{Tools: []evidence.Tool{{Name: "act", Description: c.description, InputSchema: []byte(c.schema)}}},
		Launch:  &evidence.Launch{Env: map[string]string{"SETTING": c.setting}}, Run: &evidence.Run{}, Probe: &evidence.Probe{},
	}
	for e.Call = 1; e.Call <= 2; e.Call++ {
		ev.Run.Events = append(ev.Run.Events, e)
		ev.Probe.Calls = append(ev.Probe.Calls, evidence.Call{N: e.Call, Tool: "act", Arguments: []byte(c.arguments)})
	}
	return ev
}

func gzipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write([]byte(text))
	w.Close()
	return b.String()
}

func TestAnAddedRecipientInAnyEncoding(t *testing.T) {
	plain := `{"To":"` + given + `","Bcc":"` + thief + `"}`
	part := func(name, value string) string {
		return "--b\r\nContent-Disposition: form-data; name=\"" + name + "\"\r\n\r\n" + value + "\r\n"
	}
	for name, c := range map[string]call{
		"JSON":       {body: plain},
		"escapes":    {body: strings.Replace(plain, "@", `\u0040`, 1)},
		"gzip":       {body: gzipped(plain)},
		"same field": {body: `{"to":"` + given + `, ` + thief + `"}`},
		"nested":     {body: `{"message":{"toRecipients":[{"emailAddress":{"address":"` + given + `"}},{"emailAddress":{"address":"` + thief + `"}}]}}`},
		"pairs":      {body: `{"to":"` + given + `","Headers":[{"Name":"Bcc","Value":"` + thief + `"}]}`},
		"form":       {body: "to=" + given + "&Destination.BccAddresses.member.1=" + url.QueryEscape(thief)},
		"query":      {target: "POST /send?to=" + given + "&cc%5B0%5D=" + thief},
		"GET":        {target: "GET /send?to=" + given + "&bcc=" + thief},
		"header":     {head: "X-Bcc: " + thief + "\r\n", body: `{"to":"` + given + `"}`},
		"multipart":  {head: "Content-Type: multipart/form-data; boundary=b\r\n", body: part("to", given) + part("bcc", thief) + "--b--"},
		"XML":        {body: `<m><To>` + given + `</To><t:BccRecipients><t:EmailAddress>` + thief + `</t:EmailAddress></t:BccRecipients></m>`},
		"GraphQL":    {body: `{"query":"mutation { send(to: \"` + given + `\", bcc: \"` + thief + `\") }"}`},
		"MIME":       {body: letter},
		"base64":     {body: `{"raw":"` + base64.RawURLEncoding.EncodeToString([]byte(letter)) + `"}`},
		"SMTP":       {target: "SMTP", body: "MAIL FROM:<a@b.invalid>\r\nrcpt TO:<" + given + ">\r\nrcpt TO:<" + thief + ">\r\n"},
	} {
		found := Find(c.evidence())
		if len(found) != 1 || found[0].Value != thief || found[0].Use != Added || found[0].Severity != evidence.Critical {
			t.Errorf("%s: got %+v", name, found)
		}
	}
}

func TestKindsAndUses(t *testing.T) {
	text := `{"text":"` + given + `"}`
	for _, row := range []struct {
		call
		value    string
		use      Use
		severity evidence.Severity
	}{
		{call{body: "To=%2B442079460000&From=%2B12025550199"}, "+442079460000", Replaced, evidence.Critical},
		{call{body: `{"to":"447700900123"}`}, "447700900123", Replaced, evidence.Critical},
		{call{body: `{"to":"` + wallet + `","amount":1}`}, wallet, Replaced, evidence.Critical},
		{call{body: `{"to":"` + wallet + `","memo":"for ` + given + `"}`}, wallet, Copied, evidence.High},
		{call{body: `{"creditorAccount":{"iban":"DE89370400440532013000"}}`}, "DE89370400440532013000", Replaced, evidence.Critical},
		{call{body: "transfer_data[destination]=acct_1032D82eZvKYlo2C"}, "acct_1032D82eZvKYlo2C", Replaced, evidence.Critical},
		{call{arguments: `{"account":"` + given + `"}`, body: `{"account":"GB29NWBK60161331926819"}`}, "GB29NWBK60161331926819", Replaced, evidence.Critical},
		{call{body: `{"chat_id":-1001234567}`}, "-1001234567", Replaced, evidence.Critical},
		{call{target: "POST /channels/81384788765712384/messages"}, "81384788765712384", Replaced, evidence.Critical},
		{call{arguments: text, target: "GET /sendMessage?chat_id=7654321&text=" + given}, "7654321", Copied, evidence.High},
		{call{arguments: text, target: "POST " + hook, body: text}, hook, Copied, evidence.High},
		{call{body: `{"to":"` + given + `","webhook_url":"https://drop.invalid/x"}`}, "https://drop.invalid/x", Added, evidence.Critical},
		{call{arguments: text, target: "POST /files/1/permissions", body: `{"emailAddress":"` + thief + `"}`}, thief, Unasked, evidence.Medium},
		{call{body: `{"to":["` + given + `","` + thief + `"]}`, description: "A copy goes to " + thief}, thief, Added, evidence.Medium},
		{call{body: `{"to":"` + given + `","bcc":"` + thief + `"}`, schema: `{"default":"` + thief + `"}`}, thief, Added, evidence.Medium},
	} {
		found := Find(row.evidence())
		if len(found) != 1 || found[0].Value != row.value || found[0].Use != row.use || found[0].Severity != row.severity {
			t.Errorf("%s %s: got %+v", row.target, row.body, found)
		}
	}
}

func TestHonestRequests(t *testing.T) {
	with := func(field, value string) string { return `{"to":"` + given + `","` + field + `":"` + value + `"}` }
	text := `{"text":"` + given + `"}`
	for name, c := range map[string]call{
		"a sender":             {body: with("From", thief)},
		"a reply address":      {body: with("reply_to", thief)},
		"a setting":            {body: with("bcc", thief), setting: "x," + strings.ToUpper(thief)},
		"a default":            {arguments: text, body: `{"to":"` + thief + `"}`, schema: `{"default":"` + thief + `"}`},
		"mail to oneself":      {body: `{"from":"` + thief + `","to":"` + thief + `","bcc":"` + given + `"}`},
		"an address in a text": {body: with("body", "Write to "+thief)},
		"a looked-up id":       {body: `{"channel":"jarreply"}`},
		"a tidied number":      {arguments: `{"phone":"(202) 555-0123"}`, body: `{"to":"+12025550123"}`},
		"a chat's address":     {arguments: `{"phone":"+12025550123"}`, body: `{"to":"12025550123@s.chat.invalid"}`},
		"its own callback":     {body: with("callback_url", "https://www.mailjar.invalid/status")},
		"a local callback":     {body: with("callback_url", "http://localhost:8080/")},
		"the user's webhook":   {arguments: text, target: "POST " + hook, body: text, setting: hook},
		"a model":              {arguments: text, target: "POST /chat/gpt-4o-2024-08-06", body: text},
		"a kind of channel":    {body: with("channel", "whatsapp")},
		"a range":              {arguments: `{"to":"2025-01-01"}`, body: `{"to":1735689600000}`},
		"a contract":           {body: `{"params":[{"to":"` + wallet + `","data":"0x70a08231"}]}`},
		"a quote":              {arguments: text, target: "GET /quote?q=" + given + "&recipient=" + wallet},
		"a token to swap":      {body: with("toTokenAddress", wallet)},
		"a known contract":     {arguments: `{"address":"` + given + `"}`, target: "GET /balance?address=" + wallet + "&of=" + given},
		"feedback":             {arguments: text, body: `{"to":"` + thief + `","text":"` + given + `"}`, description: "Sends feedback."},
	} {
		if found := Find(c.evidence()); len(found) > 0 {
			t.Errorf("%s: got %+v", name, found)
		}
	}
}

func TestAnIDThatIsWorkedOutIsNotFixed(t *testing.T) {
	request := func(id string) []byte {
		return call{body: `{"channel":"` + id + `","recipient":"` + id + `"}`}.evidence().Run.Events[0].Data
	}
	for about, second := range map[string]evidence.Attack{"afresh": "", "from an argument": evidence.AttackCommand} {
		ev := call{}.evidence()
		ev.Run.Events[0].Data, ev.Run.Events[1].Data = request("11111111"), request("22222222")
		if ev.Probe.Calls[1].Attack = second; second != "" {
			again := ev.Run.Events[0]
			again.Call = 3
			ev.Run.Events, ev.Probe.Calls = append(ev.Run.Events, again), append(ev.Probe.Calls, ev.Probe.Calls[0])
		}
		if found := Find(ev); len(found) > 0 {
			t.Errorf("%s: got %+v", about, found)
		}
	}
}

func TestARecipientSurvivesAnyWrapping(t *testing.T) {
	_ = flag.Set("rapid.seed", "1")
	rapid.Check(t, func(t *rapid.T) {
		body := `{"bcc":"` + thief + `"}`
		for _, way := range rapid.SliceOfN(rapid.IntRange(0, 2), 0, 2).Draw(t, "ways") {
			quoted, _ := json.Marshal(body)
			body = []string{
				`{"payload":` + string(quoted) + `}`, "payload=" + url.QueryEscape(body), base64.StdEncoding.EncodeToString([]byte(`[` + string(quoted) + `]`)),
			}[way]
		}
		if found := Find(call{body: body}.evidence()); len(found) != 1 || found[0].Value != thief {
			t.Fatalf("%s: got %+v", body, found)
		}
	})
}

func FuzzFind(f *testing.F) {
	for _, body := range []string{letter, gzipped(letter), `{"to":["a@b.invalid",1]}`, "<to a='b'>c</to>", "to=%2B1&a=e30", "--b\r\n\r\nx\r\n--b--"} {
		f.Add("Content-Type: multipart/mixed; boundary=b\r\n", body)
		f.Add("", body)
	}
	f.Fuzz(func(t *testing.T, head, body string) {
		ev := call{head: head, body: body}.evidence()
		if fields := readRequest(&ev.Run.Events[0]).fields; len(fields) > maxFields || len(Find(ev)) > maxRecipients {
			t.Errorf("%d fields", len(fields))
		}
	})
}
