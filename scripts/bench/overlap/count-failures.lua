-- Counts what wrk alone would miss: a 3xx, a connection that closes with no answer, and one that hangs.
-- Run it with a thread for each connection, so that these globals describe one connection.
-- Arguments: the client ("new connections" or "keep-alive POSTs"), the pause in ms, and the timeout in seconds.

local threads = {}
local message, pause_ms, has_begun, is_waiting

function setup(thread)
  table.insert(threads, thread)
end

function init(args)
  if args[1] == "new connections" then
    message = wrk.format("GET", nil, { Connection = "close" })
  else
    message = wrk.format("POST", nil, {}, "order=1")
  end
  pause_ms, timeout_seconds = tonumber(args[2]), tonumber(args[3])
  dropped, bad_status, late, bodies, answered_at = 0, 0, 0, {}, os.time()
end

function delay()
  has_begun = true
  return pause_ms
end

function request()
  if is_waiting then
    dropped = dropped + 1
  end
  -- Before it begins, wrk asks for one request that it never sends.
  is_waiting = has_begun
  return message
end

function response(status, _, body)
  -- Unlike wrk's own clock, this one also runs while it connects.
  if os.time() - answered_at > timeout_seconds then
    late = late + 1
  end
  is_waiting, answered_at = false, os.time()
  if status >= 200 and status < 300 then
    bodies[body] = true
  else
    bad_status = bad_status + 1
  end
end

function done(summary)
  local sum, stuck, errors = { dropped = 0, bad_status = 0, late = 0 }, 0, summary.errors
  for _, thread in ipairs(threads) do
    for name in pairs(sum) do
      sum[name] = sum[name] + thread:get(name)
    end
    if os.time() - thread:get("answered_at") > thread:get("timeout_seconds") then
      stuck = stuck + 1
    end
    for body in pairs(thread:get("bodies")) do
      print("Body: " .. body)
    end
  end
  print(string.format(
    'Counts: {"answers":%d,"socketErrors":%d,"dropped":%d,"badStatus":%d,"late":%d,"stuck":%d}',
    summary.requests, errors.connect + errors.read + errors.write, sum.dropped, sum.bad_status,
    math.max(sum.late, errors.timeout), stuck
  ))
end
