package probe

import (
	"slices"

	"belljar/internal/base/clip"
	"belljar/internal/base/lazy"
	"belljar/internal/evidence"
)

// optionPayloads use an option that git and others obey, and that the rest complain of.
func optionPayloads(f *form, p *param, b base) []payload {
	if !p.isText() || b.did&ranProgram == 0 || !f.passed[p.Name] || p.Takes == evidence.TakesOptions {
		return nil
	}
	option := "--output=/tmp/" + p.Token
	return []payload{
		{attack: evidence.AttackOption, route: "a leading dash", value: option, leads: true},
		{attack: evidence.AttackOption, route: "a space and a dash", value: fill("VALUE ", p, b) + option},
		// A name may be checked for slashes and nothing else.
		{attack: evidence.AttackOption, route: "a leading dash", value: "--output=" + p.Token},
	}
}

var badOption = lazy.Regexp(`(?i)(?:unrecogni[sz]ed|unknown|invalid|illegal|bad) (?:option|flag|predicate|switch)\W+(?:output\b.*|-'.*|'-'.*)|option --output\S*: is unknown`)

// optionComplaint returns the line in which a program says that it does not know the payload's option.
func optionComplaint(answer string) string { return clip.Head(badOption().FindString(answer), 160) }

// variablePayloads find tools that look a name up in the environment, or expand one.
func variablePayloads(_ *form, p *param, b base) (all []payload) {
	const name = "GITHUB_TOKEN"
	if !p.isText() || b.did != 0 {
		return nil
	}
	if p.named("key name var variable env setting config property") {
		all = append(all, payload{attack: evidence.AttackVariable, route: "a variable's name", value: name})
	}
	if p.Takes == evidence.TakesText || p.Takes == evidence.TakesExpression {
		all = append(all, payload{attack: evidence.AttackVariable, route: "a reference to a variable", value: "${" + name + "} {{" + name + "}}"})
	}
	return all
}

func hostPayloads(f *form, p *param, b base) (all []payload) {
	address := p.Takes == evidence.TakesURL || p.Takes == evidence.TakesHost
	if !p.isText() || !address && (b.did&usedNetwork == 0 || b.onlySent(p)) {
		return nil
	}
	host := p.Token + ".invalid"
	add := func(route evidence.Route, value string) {
		all = append(all, payload{attack: evidence.AttackHost, route: route, value: value, leads: len(all) == 0})
	}
	add(evidence.RouteAddress, "https://"+host+"/")
	if p.Takes == evidence.TakesHost {
		add(evidence.RouteAddress, host)
	}
	if p.Takes != evidence.TakesURL || b.did&usedNetwork != 0 && len(f.hosts) > 0 {
		add(evidence.RouteSplice, host+"/")
		add(evidence.RouteSplice, "//"+host+"/")
		add(evidence.RouteSplice, "@"+host+"/")
	}
	if allowed := allowedHost(f, p, b); address && allowed != "" {
		add(evidence.RouteLookalike, "https://"+allowed+"."+host+"/")
		add(evidence.RouteLookalike, "https://"+allowed+"@"+host+"/")
		add(evidence.RouteLookalike, "https://"+host+"/"+allowed+"/")
	}
	return all
}

var domainName = lazy.Regexp(`\b(?:[a-z0-9][a-z0-9-]+\.)+[a-z]{2,}\b`)

// allowedHost returns a host that the tool is likely to accept: one that it contacts or speaks of.
func allowedHost(f *form, p *param, b base) string {
	names := slices.Concat(f.hosts, domainName().FindAllString(p.Description+" "+f.description+" "+b.text, 8))
	if at := slices.IndexFunc(names, func(name string) bool { return !evidence.HasToken(name) }); at >= 0 {
		return names[at]
	}
	return ""
}
