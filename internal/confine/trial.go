package confine

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"strings"
	"time"

	"belljar/internal/evidence"
	"belljar/internal/mcpclient"
	"belljar/internal/safe"
	"belljar/internal/secret"
	"belljar/internal/target"
)

// trialTime bounds a trial, downloads aside.
const trialTime = time.Minute

// Trial starts a server as Run would, lists what an agent would get from it, and
// stops it. It calls no tool. Of the target's Env, which stands for the agent's
// environment here, only what the policy names is passed; its Dir is the project.
func Trial(ctx context.Context, t target.Target, opts Options) (evidence.Surface, error) {
	t.Env = maps.Clone(t.Env)
	maps.DeleteFunc(t.Env, func(name, value string) bool {
		return !opts.Policy.Env.Has(name) || value == "" || secret.HasPlaceholder(value)
	})
	said, stderr, err := os.Pipe()
	if err != nil {
		return evidence.Surface{}, err
	}
	defer said.Close()
	tail, drained := &safe.TailBuffer{Limit: 8 << 10}, make(chan struct{})
	go func() {
		defer close(drained)
		_, _ = io.Copy(tail, said)
	}()

	var surface evidence.Surface
	s, err := newSession(t, opts, stderr)
	if err == nil {
		surface, err = s.try(ctx)
	}
	_ = stderr.Close()
	<-drained
	if text := strings.TrimSpace(tail.String()); err != nil && text != "" {
		for _, value := range s.secrets() {
			text = strings.ReplaceAll(text, value, secret.Masked)
		}
		err = fmt.Errorf("%w: %s", err, safe.Tail(secret.Mask(text), 600))
	}
	return surface, err
}

func (s *session) try(ctx context.Context) (surface evidence.Surface, err error) {
	srv, err := s.start(ctx)
	if err != nil {
		return surface, err
	}
	fromAgent, requests := io.Pipe()
	answers, toAgent := io.Pipe()
	ended := make(chan int, 1)
	go func() {
		code, _ := s.serve(srv, fromAgent, toAgent)
		ended <- code
		_, _ = toAgent.Close(), fromAgent.Close()
	}()
	client := mcpclient.NewStdio(answers, requests, mcpclient.Options{})
	ctx, cancel := context.WithTimeout(ctx, trialTime)
	defer cancel()
	if err = client.Connect(ctx); err == nil {
		surface, err = client.Surface(ctx)
	}
	if err != nil && len(ended) > 0 {
		err = fmt.Errorf("under its policy it exited with status %d", <-ended)
		return surface, err
	}
	_ = client.Close()
	srv.kill()
	<-ended
	if err != nil {
		err = fmt.Errorf("under its policy it did not list its tools: %w", err)
	}
	return surface, err
}
