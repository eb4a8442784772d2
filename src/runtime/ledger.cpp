#include "runtime/ledger.h"

#include <algorithm>

#include "runtime/counters.h"
#include "runtime/mirror.h"

namespace ggml_openvino::runtime {
namespace {

const std::byte* end_of(Region region) {
    return region.data() + region.size();
}

}  // namespace

void Ledger::open(Region buffer) {
    const std::scoped_lock lock(mutex_);
    buffers_.emplace(buffer.data(), buffer.size());
}

void Ledger::close(Region buffer) {
    const std::scoped_lock lock(mutex_);
    for_accounts(buffer, [&](Account& each) { forget(each); });
    accounts_.erase(accounts_.lower_bound({buffer.data(), 0}), accounts_.lower_bound({end_of(buffer), 0}));
    const auto [first, last] = buffers_.equal_range(buffer.data());
    const auto found =
        std::find_if(first, last, [&](const auto& each) { return each.second == buffer.size(); });
    if (found != last) {
        buffers_.erase(found);
    }
}

std::size_t Ledger::booked() const {
    const std::scoped_lock lock(mutex_);
    std::size_t total = 0;
    for (const auto& [start, size] : buffers_) {
        total += size;
    }
    return total;
}

void Ledger::changed(Region bytes) {
    changed(bytes, {&bytes, 1});
}

void Ledger::changed(Region root, std::span<const Region> pieces) {
    const std::scoped_lock lock(mutex_);
    for_accounts(root, [&](Account& each) {
        epoch_ += std::exchange(each.hashed, false) ? 1 : 0;
        for (const auto& mirror : each.mirrors) {
            for (const Region piece : pieces) {
                mirror->changed(piece);
            }
        }
    });
}

void Ledger::expose(Region root) {
    const std::scoped_lock lock(mutex_);
    if (account(root) != nullptr) {
        for_accounts(root, [&](Account& each) {
            forget(each);
            each.exposed = true;
        });
    }
}

Digest Ledger::digest(Region root) {
    const std::scoped_lock lock(mutex_);
    Account unknown;
    Account* const known = account(root);
    Account& entry = known != nullptr ? *known : unknown;
    if (!entry.hashed) {
        entry.digest = Digest::of(root);
        entry.hashed = true;
        counters().bytes_hashed += std::ssize(root);
    }
    epoch_ += known == nullptr ? 1 : 0;
    return entry.digest;
}

std::uint64_t Ledger::epoch() const {
    const std::scoped_lock lock(mutex_);
    return epoch_;
}

void Ledger::with_mirrors(Region root, const std::function<void(Mirrors&)>& use) {
    const std::scoped_lock lock(mutex_);
    if (Account* known = account(root)) {
        use(known->mirrors);
    }
}

Ledger::Account* Ledger::account(Region root) {
    const auto holds = [&](const auto& buffer) {
        return buffer.first <= root.data() && end_of(root) <= buffer.first + buffer.second;
    };
    if (std::ranges::none_of(buffers_, holds)) {
        return nullptr;
    }
    const auto [found, added] = accounts_.try_emplace({root.data(), root.size()});
    largest_ = std::max(largest_, root.size());
    if (added) {
        for_accounts(root,
                     [&entry = found->second](const Account& other) { entry.exposed |= other.exposed; });
    }
    return found->second.exposed ? nullptr : &found->second;
}

void Ledger::forget(Account& account) {
    epoch_ += std::exchange(account.hashed, false) ? 1 : 0;
    account.mirrors.clear();
}

void Ledger::for_accounts(Region bytes, const std::function<void(Account&)>& visit) {
    for (auto each = accounts_.lower_bound({end_of(bytes), 0}); each != accounts_.begin();) {
        const auto [start, size] = (--each)->first;
        if (start + largest_ <= bytes.data()) {
            break;
        }
        if (start + size > bytes.data()) {
            visit(each->second);
        }
    }
}

}  // namespace ggml_openvino::runtime
