package org.evencast.probe.workload;

/** A file to send. The name is relative, and may have directories in it. */
public record WorkloadFile(String name, long size) {}
