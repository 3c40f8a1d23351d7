// How providers word their errors. Each pattern is tried on the JSON of an error, and `failures.ts` sets the order.
// To add a wording, add its pattern here and a real response to the table in `failures.test.ts`.

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"), "i");

/** Fields of an error that repeat the conversation, whose words say nothing about the failure. */
export const QUOTING_FIELDS = ["failed_generation", "flagged_input", "data", "input"];

/** The server could not read the call that its model wrote. */
export const MALFORMED_CALL = anyOf(
  /tool_use_failed|output_parse_failed|tool call validation failed|failed to call a function/, // Groq
  /error parsing tool call|tool call parsing failed|XML syntax error on line/, // Ollama
  /failed to parse (input at pos|tool call arguments)/, // llama.cpp
  /MALFORMED_FUNCTION_CALL|malformed (function|tool)[_ ]call/, // Gemini, behind a router
);

export const NO_CREDIT = anyOf(
  /insufficient_quota|billing_(error|hard_limit)|insufficient (credits|balance)/,
  /credit_balance_exhausted|credit balance is too low|credits are depleted/,
  /spend_limit_(exceeded|reached)|organization_usage_limit_exceeded/,
  /reached your (specified )?(workspace )?API usage limit/,
  /quota.*limit: 0(?![\d.])/, // Google, for a model that the account's plan does not include
);

export const SUSPENDED = anyOf(
  /account_(deactivated|suspended)|access_terminated|CONSUMER_SUSPENDED|organization_(restricted|deactivated)/,
  /\b(account|organi[sz]ation|access)\b[^.]{0,60}?\b(has been|was|is) (\w+ly )?(suspended|deactivated|disabled|closed|terminated|banned)/,
);

export const DAILY_LIMIT = anyOf(/per[-_ ]?day|daily/);
export const GOOGLE_QUOTA = anyOf(/googleapis\.com|PerDayPer|RESOURCE_EXHAUSTED/);

/** A code holds under any status. */
export const OVERFLOW_CODE = anyOf(/context_length_exceeded|exceed_context_size_error|request_too_large/);
export const REFUSAL_CODE = /"(content_filter|content_policy_violation|cyber_policy|bio_policy)\\?"/;

export const OVERFLOW = anyOf(
  /context[_ ](length|window|size|limit)/,
  /(prompt|input) (is )?too (long|large)/,
  /(input|prompt) token count.*exceeds/,
  /maximum (model|prompt|allowed input) length/,
  /reduce the length of the messages/,
  /exceeded model token limit/,
  /max_new_tokens` must be <=/,
  /max_tokens must be at least 1/,
);

export const REFUSAL = anyOf(/content[_ ](filter|policy|management)|usage polic|was flagged/);

/** The server was started without what tool calls need. llama.cpp says so with the status 500. */
export const SERVER_SETUP = anyOf(/--enable-auto-tool-choice|--tool-call-parser|requires --jinja/);

export const BAD_SETUP = anyOf(
  /api[_ ]key|authentication_error|must be verified/,
  /model_not_found|model_decommissioned|(invalid|unknown|not a valid|no such) model/,
  /\bmodel\b[^\n]{0,120}?not (exist|found)/,
  /unsupported_(parameter|value)|unknown_parameter|(unrecognized request|unsupported|unknown) (argument|parameter)/,
  /reasoning[_. ]?effort|\beffort\b|thinking[_ ]?(level|budget)|budget \d+ is invalid|invalid think value|stream_options/,
  /does not support|(not supported|unsupported) (on|for|with|by) (this|the) model|thinking[\w.\\"]* is not supported/,
  /max_tokens: \d+ > \d+|max_(completion_)?tokens\W* (is too large|must be less)|invalid max_tokens/,
);
