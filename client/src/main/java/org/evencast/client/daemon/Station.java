package org.evencast.client.daemon;

import org.evencast.client.access.StationKeys;
import org.evencast.client.catchup.CatchUp;
import org.evencast.client.core.ReceiverCore;
import org.evencast.client.ledger.Ledger;
import org.evencast.client.pipeline.Pipeline;
import org.evencast.client.publish.FileListener;
import org.evencast.client.settings.ClientSettings;
import org.evencast.common.metrics.Health;
import org.evencast.common.metrics.Metrics;
import org.evencast.common.net.PacketLoop;
import org.evencast.reception.via.Reception;

/** The parts of a running client that all of its groups and streams share. */
record Station(
    ClientSettings settings,
    ClientOptions options,
    PacketLoop loop,
    Reception reception,
    ReceiverCore receiver,
    Ledger ledger,
    Pipeline pipeline,
    PausedObjects leftovers,
    Downtime downtime,
    CatchUp catchUp,
    ReturnPath returnPath,
    StationKeys access,
    FileListener listener,
    Health health,
    Metrics metrics) {}
