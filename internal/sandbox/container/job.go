package container

import (
	"context"
	"encoding/json"
	"fmt"
	"net"

	"github.com/hashicorp/yamux"
)

// Job is something that a workshop does for its caller, or the other way round.
type Job func(ctx context.Context, in json.RawMessage) (out any, err error)

// NewJob makes a Job of a function whose argument and result survive JSON. Of an error, only the text does.
func NewJob[In, Out any](work func(context.Context, In) (Out, error)) Job {
	return func(ctx context.Context, body json.RawMessage) (any, error) {
		var in In
		if err := json.Unmarshal(body, &in); err != nil {
			return nil, err
		}
		return work(ctx, in)
	}
}

// The jobs that every workshop does.
const (
	jobSetUp  = "setUp"
	jobLook   = "look"
	jobLocate = "locate"
	jobStore  = "store"
	jobOwn    = "own"
)

func call(session *yamux.Session, job string, in, out any) error {
	body, err := json.Marshal(in)
	if err != nil {
		return err
	}
	stream, answer, err := ask(session, request{Verb: verbJob, Text: job, Body: body})
	if err != nil {
		return err
	}
	if stream.Close(); out == nil {
		return nil
	}
	return json.Unmarshal(answer.Body, out)
}

func do(ctx context.Context, stream net.Conn, r request, job Job) {
	out, err := any(nil), fmt.Errorf("the Linux build of belljar is of another release: it knows no job %q", r.Text)
	if job != nil {
		out, err = job(ctx, r.Body)
	}
	var body []byte
	if err == nil {
		body, err = json.Marshal(out)
	}
	answer := failed(err)
	answer.Body = body
	_ = send(stream, answer)
}
