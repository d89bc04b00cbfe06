package engine

import (
	"context"
	"errors"

	"example.org/commons/api"
	"example.org/commons/internal/policy"
)

// errDryRun has a step undone that went well.
var errDryRun = errors.New("a dry run")

// write is the one path of every change that a caller makes: meter, queue,
// reload the caller, read the clock once, decide, change, log, commit, wake.
func (r Run[In, Out, Subject]) write(ctx context.Context, in In, a *attempt) (Out, error) {
	var out, none Out
	e := r.Engine
	payer, err := r.payer(ctx, in)
	if err != nil {
		return none, err
	}
	allowances := e.Limits.Allowances(r.op.Budget, payer)
	if a.charged {
		allowances = nil
	}
	a.charged = true
	if err := e.meter.charge(allowances, e.Clock.Now()); err != nil {
		return none, err
	}
	request, err := r.fingerprint(in)
	if err != nil {
		return none, err
	}

	var w *Writer
	err = r.submit(ctx, payer, in, func(writer *Writer) (err error) {
		w = writer
		w.patience = max(0, e.Clock.Until(a.deadline))
		out, err = r.step(w, in, request)
		e.noteDenial(w.View, r.op.Route.Name, err)
		return err
	})
	if errors.Is(err, errDryRun) {
		err = nil
	}
	if w != nil {
		if err != nil || !w.fruitful {
			e.meter.chargeFruitless(allowances, e.Clock.Now())
		} else if r.op.Weight != nil {
			e.meter.chargeMore(allowances, r.op.Weight(in)-1, e.Clock.Now())
		}
		if err == nil {
			err = w.refusal
		}
		if err == nil || api.CodeOf(err) != "" {
			a.watch = w.watch
		}
		if w.unadmitted {
			e.payers.forget(r.Call.Token)
		} else if !w.byCode && w.payer != payer && w.payer.Name != "" { // its space has another limit
			e.payers.put(r.Call.Token, w.payer)
		}
		if afterErr := e.doAfterwards(ctx, w.afterwards); afterErr != nil {
			err = afterErr
		}
	}
	if err != nil {
		return none, e.Explain(ctx, err)
	}
	return out, nil
}

// payer finds whose budget the call uses. A stranger thereby gets no place in the queue.
func (r Run[In, Out, Subject]) payer(ctx context.Context, in In) (payer policy.Payer, err error) {
	if r.op.Access == policy.ByCode {
		_, err := r.Check(ctx, in, func(v *View, _ Subject) error {
			payer = v.payer
			return nil
		})
		return payer, err
	}
	if known, ok := r.Engine.payers.get(r.Call.Token); ok {
		return known, nil
	}
	err = r.Engine.read(ctx, r.op.Lane, r.op.Route.Name, func(v *View) error {
		if err := v.Admit(r.Call.Token); err != nil {
			return err
		}
		payer = v.payer
		r.Engine.payers.put(r.Call.Token, payer)
		return nil
	})
	return payer, err
}

func (r Run[In, Out, Subject]) job(ctx context.Context, payer policy.Payer, in In) *job {
	j := &job{ctx: ctx, lane: r.op.Lane, family: payer.Turn(), yields: mostYields}
	if j.lane == Urgent && payer.Person {
		j.lane, j.yields = personsStop, 0
	}
	if r.op.ReadAhead != nil {
		j.needs = r.op.ReadAhead(in)
	}
	if r.keyed() {
		j.needs.Receipt = receiptKey(payer.Name, r.Call.Key)
	}
	return j
}

// step is the call's part in a batch. If it fails, it leaves nothing behind.
func (r Run[In, Out, Subject]) step(w *Writer, in In, request []byte) (out Out, err error) {
	s, err := r.authorize(w.View, in)
	if err != nil {
		return out, err
	}
	if err := r.needRoom(w); err != nil {
		return out, err
	}
	if w.Result, err = r.applyOnce(w, in, s, request); err != nil {
		return out, err
	}
	if err := w.react(); err != nil || w.refusal != nil || r.op.Show == nil {
		return out, err
	}
	if out, err = r.op.Show(w.View, in, s); err != nil {
		return out, err
	}
	if w.dryRun {
		return out, errDryRun
	}
	for _, f := range w.afterStep {
		f()
	}
	return out, nil
}

// submit queues a job to run f, and waits until its batch is on disk.
func (e *Engine) submit(j *job, f func(*Writer) error) error {
	j.done = make(chan struct{})
	j.run = func(b *batch) error {
		v := e.newView(j.ctx, b.tx)
		if v.Now.Before(b.head.LastAt) {
			v.Now = b.head.LastAt
		}
		return f(&Writer{View: v, batch: b})
	}
	if err := e.queue.add(j); err != nil {
		e.counts.shed.Add(1)
		return err
	}
	<-j.done
	return j.err
}

// Write makes a change on the server's own authority. f runs at most once.
func (e *Engine) Write(ctx context.Context, f func(*Writer) error) error {
	return e.submit(&job{ctx: ctx, lane: Urgent}, reacting(f))
}

// writeYielding is Write for an f that may be undone and run again.
func (e *Engine) writeYielding(ctx context.Context, f func(*Writer) error) error {
	return e.submit(&job{ctx: ctx, lane: Urgent, yields: mostYields}, reacting(f))
}

// WriteSpare is for the server's own records, which wait behind everything urgent and leave the disk's last room alone.
// f may be undone and run again.
func (e *Engine) WriteSpare(ctx context.Context, f func(*Writer) error) error {
	if err := e.DatabaseDisk().Takes(policy.OfWork, 0); err != nil {
		return err
	}
	return e.WriteLast(ctx, f)
}

// WriteLast is WriteSpare for what makes room, and so goes on when the disk is nearly full.
func (e *Engine) WriteLast(ctx context.Context, f func(*Writer) error) error {
	return e.submit(&job{ctx: ctx, lane: Ordinary, yields: mostYields}, reacting(f))
}

func reacting(f func(*Writer) error) func(*Writer) error {
	return func(w *Writer) error {
		if err := f(w); err != nil {
			return err
		}
		return w.react()
	}
}

func (e *Engine) doAfterwards(ctx context.Context, changes []func(*Writer) error) error {
	var errs []error
	for _, change := range changes {
		errs = append(errs, e.Write(context.WithoutCancel(ctx), change))
	}
	return errors.Join(errs...)
}
