package io.github.batonlock.tck.stores;

import io.github.batonlock.spi.Attempt;
import io.github.batonlock.spi.Sharing;
import java.net.URI;
import java.time.Duration;
import java.util.List;

/** A correct shared lock on one Redis connection. A name is a hash of owner to "end limit". */
class SharingRedisStore extends SoundRedisStore implements Sharing {
  /** Drops the holders that have lapsed, and defines what the operations need. */
  private static final String PRELUDE =
      """
      local name, owner, lease, limit = KEYS[1], ARGV[1], ARGV[2], tonumber(ARGV[3])
      local time = redis.call('time')
      local now = time[1] * 1000 + math.floor(time[2] / 1000)
      local fields, others, lowest, own_limit = redis.call('hgetall', name), 0, limit, nil
      for i = 1, #fields, 2 do
        local ends, its_limit = string.match(fields[i + 1], '(%d+) (%d+)')
        if tonumber(ends) < now then
          redis.call('hdel', name, fields[i])
        elseif fields[i] == owner then
          own_limit = its_limit
        else
          others, lowest = others + 1, math.min(lowest, tonumber(its_limit))
        end
      end
      local function hold(with_limit)
        redis.call('hset', name, owner, string.format('%.0f %.0f', now + lease, with_limit))
        return redis.call('incr', 'tokens')
      end
      """;

  SharingRedisStore(URI server) {
    super(server);
  }

  long run(String lua, String name, String owner, Duration lease, int limit) {
    List<String> arguments =
        List.of(owner, String.valueOf(lease.toMillis()), String.valueOf(limit));
    return (Long) send(redis -> redis.eval(PRELUDE + lua, List.of(name), arguments));
  }

  @Override
  public Attempt tryAcquire(String name, String owner, Duration lease) {
    return tryAcquire(name, owner, lease, 1);
  }

  @Override
  public Attempt tryAcquire(String name, String owner, Duration lease, int limit) {
    long token = run("return others < lowest and hold(limit) or 0", name, owner, lease, limit);
    return token > 0 ? Attempt.granted(token) : Attempt.busy();
  }

  @Override
  public boolean renew(String name, String owner, Duration lease) {
    return run("return own_limit and hold(own_limit) or 0", name, owner, lease, 1) > 0;
  }

  @Override
  public boolean release(String name, String owner) {
    return run("return redis.call('hdel', name, owner)", name, owner, Duration.ZERO, 1) == 1;
  }
}
