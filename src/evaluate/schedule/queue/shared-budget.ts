import type { Redis } from "ioredis";
import type { Budget } from "../budget.ts";
import { KEEP_SECONDS, keysOf } from "./protocol.ts";

// A cost limit holds for all the runs of a command, and workers check it before each request. On the server the command
// has a hash with the dollars that are `left` by its bills, and with the key of each run's uncollected charges. Each run
// points to that hash, so that jobs which an earlier start has sent obey today's limit too.

/** Runs publish side by side, so a sum that comes late must not raise what is left. */
const PUBLISH = `
local left = tonumber(redis.call("HGET", KEYS[1], "left"))
if left == nil or tonumber(ARGV[1]) < left then redis.call("HSET", KEYS[1], "left", ARGV[1]) end
redis.call("HSET", KEYS[1], KEYS[3], "")
redis.call("EXPIRE", KEYS[1], ARGV[2])
redis.call("SET", KEYS[2], KEYS[1], "EX", ARGV[2])`;

const HAS_MONEY = `
local budget = redis.call("GET", KEYS[1])
local left = budget and tonumber(redis.call("HGET", budget, "left"))
if not left then return -1 end
for _, charges in ipairs(redis.call("HKEYS", budget)) do
  if charges ~= "left" then
    for _, charge in ipairs(redis.call("HVALS", charges)) do left = left - (cjson.decode(charge).costUsd or 0) end
  end
end
return left > 0 and 1 or 0`;

/** Call it before collected charges leave the server, so that none is ever missing from both sums. */
export function publishBudget(redis: Redis, runId: string, budget: Budget): Promise<unknown> {
  const keys = keysOf(runId);
  if (budget.limits.costLimit === undefined) return redis.del(keys.budget);
  return redis.eval(PUBLISH, 3, `mizan:budget:${budget.id}`, keys.budget, keys.charges, budget.usdLeft, KEEP_SECONDS);
}

/** Undefined if the server knows of no limit for the run. */
export async function hasMoney(redis: Redis, runId: string): Promise<boolean | undefined> {
  const answer = await redis.eval(HAS_MONEY, 1, keysOf(runId).budget);
  return answer === -1 ? undefined : answer === 1;
}
