/* The rules of src/cluster for elections, the in-sync set and cutting a log, for SPIN.
 *
 * No step waits on a clock, so timeouts, pauses and partitions are all covered: any member may act
 * on an old view at any time, or never act again, as one with a wiped disk does. A batch is known by
 * its epoch and place. One restart in a run may come back with less than it had synced. Any
 * other restart only takes choices away, so those members count as trusted throughout.
 *
 * Defining one of the names after BUG_ breaks a rule, and the check must then fail. */

#define MEMBERS 3
#define MINIMUM 2
#ifndef EPOCHS
#define EPOCHS 2
#endif
#ifndef BATCHES
#define BATCHES 3
#endif
#ifndef CHANGES
#define CHANGES 2
#endif

#define BIT(m) (1 << (m))
#define HAS(set, m) (((set) & BIT(m)) != 0)
#define SIZE(set) (((set) & 1) + ((set) >> 1 & 1) + ((set) >> 2 & 1))
#define MAX(a, b) ((a) > (b) -> (a) : (b))

/* Only the `length` first are in use; the rest are 0. */
typedef Log { byte length; byte batch[BATCHES] }
#define LAST(held) (held.length == 0 -> 0 : held.batch[held.length - 1])
#define TIP(held) (LAST(held) * 16 + held.length)

/* etcd. */
byte epoch = 1, changes, in_sync = 7;
bool vacant;
#define VERSION (2 * epoch + changes + vacant)

typedef Member {
  Log log;
  byte follows;  /* The epoch in which it has matched its log with the leader's, or 0. */
  byte won;      /* An epoch that it has won, and not yet begun. */
  byte leads;
  bool trusted;  /* Since it started, a leader has found that it lacks nothing. */
  bool vouched;  /* In this vacancy, another of the set has shown no more than it has. */
  byte needed;   /* What it must hold to be trusted. */
  byte heard;    /* Its leader's commit position. */

  /* From when it wins. */
  byte version, set, proposed, first, committed;
  byte acked[MEMBERS]
}
Member member[MEMBERS];

/* All that each epoch's leader has ever sent, which may arrive after it has gone. */
Log sent[EPOCHS + 1];
Log acknowledged;
bool damaged;

/* Scratch. SPIN lets no d_step end in a loop, so some end in `skip`. */
hidden byte i, shared, least;

#define me member[m]

inline cut(held, keep) {
  do
  :: held.length > keep -> held.length--; held.batch[held.length] = 0
  :: else -> break
  od
}

inline append(held, added) { held.batch[held.length] = added; held.length++ }

inline find_shared(a, b) {
  shared = 0;
  do
  :: shared < a.length && shared < b.length && a.batch[shared] == b.batch[shared] -> shared++
  :: else -> break
  od
}

inline roster_changed() { for (i : 0 .. MEMBERS - 1) { member[i].vouched = false }; skip }

inline leave_office() {
  me.won = 0; me.leads = 0; me.version = 0; me.set = 0; me.proposed = 0; me.first = 0; me.committed = 0;
  for (i : 0 .. MEMBERS - 1) { me.acked[i] = 0 }; skip
}

inline stop_following() { me.follows = 0; me.needed = 0 }

inline write_batch() { append(me.log, me.leads); append(sent[me.leads], me.leads) }

/* The old leader may be left out, if the set can spare it. */
inline win(without) {
  epoch++; vacant = false; in_sync = in_sync & ~(without);
  me.won = epoch; me.version = VERSION; me.set = in_sync;
  roster_changed()
}

inline take_office() {
  stop_following();
  me.leads = me.won; me.won = 0; me.trusted = true; me.heard = 0;
  find_shared(me.log, acknowledged);
  assert(me.leads < epoch || shared == acknowledged.length);
  for (i : 0 .. me.log.length - 1) { append(sent[me.leads], me.log.batch[i]) }
  write_batch();
  me.first = me.log.length
}

inline find_least(waited_for) {
  least = me.log.length;
  for (i : 0 .. MEMBERS - 1) {
    if
    :: i != m && HAS(waited_for, i) && me.acked[i] < least -> least = me.acked[i]
    :: else
    fi
  }
}

inline commit() {
#if defined(BUG_SHRINK_EARLY)
  shared = (me.proposed != 0 -> me.proposed : me.set);
  find_least(shared);
#elif defined(BUG_JOINER_NOT_AWAITED)
  find_least(me.set);
#else
  find_least(me.set | me.proposed);
#endif
  if
  :: least >= me.first && least > me.committed ->
     me.committed = least;
     for (i : 0 .. least - 1) {
       if
       :: i < acknowledged.length -> assert(acknowledged.batch[i] == me.log.batch[i])
       :: else -> append(acknowledged, me.log.batch[i])
       fi
     }
  :: else
  fi; skip
}

#define CAUGHT_UP(leader) MAX(member[leader].committed, member[leader].first)

inline catch_up() {
  me.trusted = me.trusted || me.log.length >= me.needed;
  me.needed = (me.trusted -> 0 : me.needed)
}

inline greet(leader) {
  if
  :: me.won < member[leader].leads -> leave_office()
  :: else
  fi;
  find_shared(me.log, member[leader].log);
#ifdef BUG_CUT_BY_COMMIT
  shared = (me.heard < shared -> me.heard : shared);
#endif
  cut(me.log, shared);
  me.follows = member[leader].leads;
  me.needed = CAUGHT_UP(leader);
  catch_up();
  member[leader].acked[m] = shared
}

#ifdef BUG_ELECT_OUTSIDE
#define IN_SET true
#else
#define IN_SET HAS(in_sync, m)
#endif
#ifdef BUG_TRUST_RESTARTED
#define MAY_STAND (IN_SET && epoch < EPOCHS && me.leads == 0)
#else
#define MAY_STAND (IN_SET && epoch < EPOCHS && me.leads == 0 && (me.trusted || me.vouched))
#endif

#ifdef BUG_VOUCH_WHILE_FOLLOWING
#define MAY_VOUCH(o) HAS(in_sync, o)
#define VOUCH(o) skip
#else
#define MAY_VOUCH(o) (HAS(in_sync, o) && vacant && member[o].won == 0 && member[o].leads == 0)
#define VOUCH(o) member[o].follows = 0; member[o].needed = 0
#endif

/* What member m can do with another, o. */
#define WITH(o) \
  :: d_step { MAY_STAND && HAS(in_sync, o) && SIZE(in_sync) > MINIMUM -> win(BIT(o)) } \
  :: d_step { MAY_VOUCH(o) && !me.trusted && !me.vouched && TIP(member[o].log) <= TIP(me.log) -> \
              me.vouched = true; VOUCH(o) } \
  :: d_step { me.leads == 0 && member[o].leads != 0 && \
              (member[o].leads == epoch && !vacant || member[o].leads == me.follows) -> greet(o) } \
  :: d_step { me.leads != 0 && member[o].follows == me.leads && \
              member[o].log.length > me.acked[o] -> \
              me.acked[o] = member[o].log.length; commit(); BEAT(o) } \
  :: d_step { me.leads != 0 && me.proposed == 0 && HAS(me.set, o) && SIZE(me.set) > MINIMUM -> \
              me.proposed = me.set & ~BIT(o) } \
  :: d_step { me.leads != 0 && me.proposed == 0 && !HAS(me.set, o) && \
              me.acked[o] >= CAUGHT_UP(m) -> me.proposed = me.set | BIT(o) }

#ifdef BUG_CUT_BY_COMMIT
#define BEAT(o) member[o].heard = me.committed
#else
#define BEAT(o) skip
#endif

inline lose_all_but(kept) {
  least = kept;
  cut(me.log, least);
  damaged = true; me.trusted = false;
  stop_following(); leave_office()
}

proctype Run(byte m) {
end:
  do
  :: d_step { MAY_STAND -> win(0) }
  :: d_step { !vacant && epoch < EPOCHS && damaged -> vacant = true }
  :: d_step { me.won != 0 && me.log.length < BATCHES -> take_office() }
  :: d_step { me.leads != 0 && me.log.length < BATCHES -> write_batch() }

  /* A swap takes effect, and its leader hears of that some time later. */
  :: d_step { me.proposed != 0 && me.version == VERSION && changes < CHANGES ->
              changes++; in_sync = me.proposed; roster_changed() }
  :: d_step { me.leads == epoch && !vacant && me.version < VERSION ->
              me.version = VERSION; me.set = in_sync; me.proposed = 0; commit() }
  :: d_step { me.leads != 0 -> leave_office() }
  :: d_step { me.leads != 0 && me.log.length > me.committed ->  /* Sent, and never synced here. */
              me.log.length--; me.log.batch[me.log.length] = 0; leave_office() }

  :: d_step { me.follows != 0 && me.log.length < sent[me.follows].length ->
              append(me.log, sent[me.follows].batch[me.log.length]);
              catch_up() }

  WITH(((m + 1) % MEMBERS))
  WITH(((m + 2) % MEMBERS))

  :: d_step { !damaged && me.log.length > 0 -> lose_all_but(me.log.length - 1) }
  :: d_step { !damaged && me.log.length > 1 -> lose_all_but(0) }
  od
}

init {
  atomic {
    member[0].won = 1; member[0].version = VERSION; member[0].set = in_sync;
    member[0].trusted = true;
    member[1].trusted = true;
    member[2].trusted = true;
    run Run(0); run Run(1); run Run(2)
  }
}
