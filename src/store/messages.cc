#include "store/messages.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace settle::store {
namespace {

// Each may hold a large message until the loop takes it, so this bounds their memory.
constexpr int kMostRunningJobs = 8;

// How far one read goes in search of a match.
constexpr int64_t kMostEntriesScanned = 16384;
constexpr size_t kMostBytesScanned = 2 * kMiB;

// Gathers the page for one read, on whichever thread has its records.
class PageBuilder {
 public:
  PageBuilder(QueueRead read, const Segments& segments)
      : read_(std::move(read)), segments_(segments), page_{.next = read_.range.begin} {
    read_.range.end = std::min(read_.range.end, read_.range.begin + kMostEntriesScanned);
  }

  [[nodiscard]] const QueueRange& range() const { return read_.range; }

  [[nodiscard]] QueueOffset next() const { return page_.next; }

  [[nodiscard]] QueueOffset LikelyEnd() const {
    constexpr int kEntriesPerMatch = 32;
    const int64_t entries = int64_t{read_.max_messages} * (read_.filter ? kEntriesPerMatch : 1);
    return std::min(read_.range.end, page_.next + entries);
  }

  // The part of `entries`, which come next, that this read can possibly use.
  [[nodiscard]] std::span<const IndexEntry> Useful(std::span<const IndexEntry> entries) const {
    const int64_t left = std::min<int64_t>(read_.range.end - page_.next, std::ssize(entries));
    return entries.first(read_.filter ? left
                                      : std::min<int64_t>(left, read_.max_messages - page_.count));
  }

  // Goes through the next entries with fetch(entry) -> Result<Record>. Returns whether it wants
  // more.
  template <typename Fetch>
  bool Take(std::span<const IndexEntry> entries, Fetch fetch) {
    entries = Useful(entries);
    if (!read_.filter) Reserve(entries);
    for (const IndexEntry& entry : entries) {
      if (MayMatch(entry)) {
        if (page_.count > 0 && page_.messages.size() + entry.size > read_.max_bytes) return false;
        status_ = Add(entry, fetch(entry));
        if (!status_) return false;
      }
      ++page_.next;
      if (page_.count == read_.max_messages || bytes_scanned_ > kMostBytesScanned) return false;
    }
    return page_.next < read_.range.end;
  }

  bool Take(std::span<const IndexEntry> entries, LogReader& reader) {
    entries = Useful(entries);
    std::vector<Position> wanted;
    wanted.reserve(entries.size());
    for (const IndexEntry& entry : entries) {
      if (MayMatch(entry)) wanted.push_back(entry.position);
    }
    reader.Expect(std::move(wanted));
    return Take(entries, [&](const IndexEntry& e) { return reader.Read(e.position, e.size); });
  }

  // After kBusy it can go on from next().
  Result<QueuePage> Finish() {
    if (!status_ && (page_.next == read_.range.begin || status_.error().code == Code::kBusy)) {
      return Fail(std::exchange(status_, {}).error());
    }
    return std::move(page_);
  }

 private:
  [[nodiscard]] bool MayMatch(const IndexEntry& entry) const {
    return !read_.filter || read_.filter->MayMatch(entry.tag_hash);
  }

  void Reserve(std::span<const IndexEntry> entries) {
    size_t bytes = page_.messages.size();
    for (const IndexEntry& entry : entries) bytes += entry.size;
    page_.messages.reserve(std::min(bytes, read_.max_bytes));
  }

  Status Add(const IndexEntry& entry, const Result<Record>& record) {
    if (!record) return Fail(record.error());
    std::optional<wire::StoredMessage> stored = ReadMessage(*record);
    if (!stored || stored->queue() != read_.range.queue || stored->message.offset != page_.next) {
      return Fail(segments_.Damage(entry.position));
    }
    bytes_scanned_ += entry.size;
    if (IsStandIn(*stored)) return {};
    if (read_.filter && !read_.filter->Matches(stored->message)) return {};
    stored->message.store_host = read_.store_host;
    wire::AppendMessage(page_.messages, stored->message);
    ++page_.count;
    return {};
  }

  QueueRead read_;
  const Segments& segments_;
  QueuePage page_;
  size_t bytes_scanned_ = 0;
  Status status_;
};

Result<Record> ReadFromMemory(const Log& log, const Segments& segments, Position position) {
  const std::optional<Record> record = log.Read(position);
  if (!record) return Fail(segments.Damage(position));
  return *record;
}

Result<LoadedMessage> Keep(const Result<Record>& record, const Segments& segments) {
  if (!record) return Fail(record.error());
  auto bytes = std::make_shared<const std::string>(record->payload);
  const auto stored = ReadMessage({record->position, record->kind, *bytes});
  if (!stored) return Fail(segments.Damage(record->position));
  if (IsStandIn(*stored)) return Fail(Code::kNotFound, "that message was lost to damage");
  return LoadedMessage{*stored, std::move(bytes)};
}

// Goes through positions for Messages::Load(), first on the loop and then, if need be, off it.
struct Loading {
  std::vector<Position> positions;
  size_t max_bytes = 0;
  std::vector<Result<LoadedMessage>> loaded;
  size_t bytes = 0;

  [[nodiscard]] bool finished() const {
    return loaded.size() == positions.size() || bytes > max_bytes;
  }
  [[nodiscard]] Position next() const { return positions[loaded.size()]; }

  void Add(Result<LoadedMessage> message) {
    if (message) bytes += message->bytes->size();
    loaded.push_back(std::move(message));
  }
};

}  // namespace

Messages::Messages(Worker& readers, Segments& segments, LogFormat format, const Log& log,
                   const Indexes& indexes)
    : readers_(readers),
      segments_(segments),
      format_(format),
      log_(log),
      indexes_(indexes),
      recent_(indexes.recent()),
      saved_(indexes.saved()) {}

// Runs work(LogReader&) on a reader thread.
template <typename Work, typename Done>
void Messages::OffThread(Work work, Done done) {
  waiting_jobs_.push_back([this, work = std::move(work), done = std::move(done)]() mutable {
    RunThen(
        readers_,
        [this, work = std::move(work), written = log_.durable()]() mutable {
          LogReader reader(segments_, format_, written, Patience::kBlock);
          return work(reader);
        },
        [this, done = std::move(done)](auto outcome) {
          --running_jobs_;
          StartWaitingJobs();
          done(std::move(outcome));
        });
  });
  StartWaitingJobs();
}

// A hand-over to another thread and back costs more than most reads of the page cache.
template <typename Work, typename Done>
void Messages::FromCacheOrOffThread(Work work, Done done) {
  LogReader reader(segments_, format_, log_.durable(), Patience::kCachedOnly);
  auto outcome = work(reader);
  if (outcome || outcome.error().code != Code::kBusy) return done(std::move(outcome));
  OffThread(std::move(work), std::move(done));
}

void Messages::StartWaitingJobs() {
  for (; running_jobs_ < kMostRunningJobs && !waiting_jobs_.empty(); waiting_jobs_.pop_front()) {
    ++running_jobs_;
    waiting_jobs_.front()();
  }
}

void Messages::Read(QueueRead read, std::function<void(Result<QueuePage>)> done) {
  PageBuilder builder(std::move(read), segments_);
  const QueueRange range = builder.range();
  const std::span<const IndexEntry> recent = recent_.From(range.queue, range.begin);
  if (!recent.empty() && log_.InMemory(recent.front().position)) {
    const auto fetch = [this](const IndexEntry& entry) {
      return ReadFromMemory(log_, segments_, entry.position);
    };
    while (builder.Take(recent_.From(range.queue, builder.next()), fetch)) {
    }
    return done(builder.Finish());
  }

  IndexRun unsaved = recent_.Copy(range.queue, range.begin, builder.LikelyEnd());
  auto work = [this, range, builder = std::move(builder),
               unsaved = std::move(unsaved)](LogReader& reader) mutable -> Result<QueuePage> {
    bool wants_more = true;
    if (builder.next() < unsaved.first) {
      const auto take = [&](QueueOffset, auto saved) {
        return wants_more = builder.Take(saved, reader);
      };
      SETTLE_TRY(saved_.Scan(range.queue, builder.next(), take, reader.patience()));
    }
    const std::span<const IndexEntry> rest = unsaved.From(builder.next());
    if (wants_more && !rest.empty()) builder.Take(rest, reader);
    return builder.Finish();
  };
  FromCacheOrOffThread(std::move(work), std::move(done));
}

void Messages::Load(std::vector<Position> positions, size_t max_bytes,
                    std::function<void(std::vector<Result<LoadedMessage>>)> done) {
  Loading loading{.positions = std::move(positions), .max_bytes = max_bytes};
  while (!loading.finished() && log_.InMemory(loading.next())) {
    loading.Add(Keep(ReadFromMemory(log_, segments_, loading.next()), segments_));
  }
  if (loading.finished()) return done(std::move(loading.loaded));

  // What is not yet on the disk is left for the caller's next request.
  const auto rest = std::span(loading.positions).subspan(loading.loaded.size());
  const auto unwritten = std::ranges::find_if(rest, [&](auto at) { return at >= log_.durable(); });
  loading.positions.resize(loading.positions.size() - (rest.end() - unwritten));
  auto work = [this, loading = std::move(loading)](LogReader& reader) mutable {
    reader.Expect(loading.positions);
    while (!loading.finished()) loading.Add(Keep(reader.Read(loading.next()), segments_));
    return std::move(loading.loaded);
  };
  OffThread(std::move(work), std::move(done));
}

void Messages::Describe(QueueId queue, QueueOffset offset,
                        std::function<void(Result<IndexEntry>)> done) {
  if (const auto recent = recent_.From(queue, offset); !recent.empty()) return done(recent.front());
  OffThread([this, queue, offset](LogReader&) { return saved_.At(queue, offset); },
            std::move(done));
}

void Messages::DescribeAll(QueueRange range,
                           std::function<void(Result<std::vector<IndexEntry>>)> done) {
  IndexRun unsaved = recent_.Copy(range.queue, range.begin, range.end);
  if (unsaved.first == range.begin) return done(std::move(unsaved.entries));
  auto work = [this, range,
               unsaved = std::move(unsaved)](LogReader&) -> Result<std::vector<IndexEntry>> {
    const auto count = static_cast<size_t>(unsaved.first - range.begin);
    std::vector<IndexEntry> entries;
    SETTLE_TRY(saved_.Scan(range.queue, range.begin, [&](QueueOffset, auto saved) {
      std::ranges::copy(saved | std::views::take(count - entries.size()),
                        std::back_inserter(entries));
      return entries.size() < count;
    }));
    std::ranges::copy(unsaved.entries, std::back_inserter(entries));
    return entries;
  };
  OffThread(std::move(work), std::move(done));
}

void Messages::Seek(QueueRange range, const std::function<bool(const IndexEntry&)>& reached,
                    std::function<void(Result<QueueOffset>)> done) {
  const auto runs = recent_.RunsOf(range.queue);
  for (const IndexRun* run : {runs[1], runs[0]}) {
    if (run == nullptr) continue;
    const auto before =
        std::ranges::partition_point(run->entries, std::not_fn(reached)) - run->entries.begin();
    range.end = std::clamp(run->first + before, range.begin, range.end);
    if (before > 0) return done(range.end);
  }
  if (range.begin == range.end) return done(range.end);

  auto bisect = [this, range, reached](LogReader&) mutable -> Result<QueueOffset> {
    while (range.begin < range.end) {
      const QueueOffset middle = range.begin + (range.end - range.begin) / 2;
      SETTLE_ASSIGN(const IndexEntry entry, saved_.At(range.queue, middle));
      if (reached(entry)) {
        range.end = middle;
      } else {
        range.begin = middle + 1;
      }
    }
    return range.end;
  };
  OffThread(std::move(bisect), std::move(done));
}

void Messages::Search(KeyQuery query, std::function<void(Result<Matches>)> done) {
  std::vector<Position> recent = indexes_.recent_keys().Find(query.Scope());
  FromCacheOrOffThread(
      [this, query = std::move(query), recent = std::move(recent)](LogReader& reader) {
        return FindMatches(query, recent, indexes_.saved_keys(), reader);
      },
      std::move(done));
}

void Messages::List(const LogQuery& query,
                    std::function<void(Result<std::vector<Position>>)> done) {
  const auto list = [this, query, end = log_.durable()](LogReader&) {
    return ListInLog(segments_, format_, query, end);
  };
  OffThread(list, std::move(done));
}

}  // namespace settle::store
