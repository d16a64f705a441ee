export { createLogger, type LogEntry, type Logger, type LoggerOptions } from '../app/logger.ts';
