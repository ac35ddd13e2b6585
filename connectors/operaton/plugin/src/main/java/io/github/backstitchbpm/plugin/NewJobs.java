package io.github.backstitchbpm.plugin;

import java.util.LinkedHashSet;
import java.util.Set;
import org.operaton.bpm.engine.impl.db.entitymanager.DbEntityManager;
import org.operaton.bpm.engine.impl.persistence.entity.AcquirableJobEntity;

/**
 * The jobs that this node has lately created with no lock.
 *
 * <p>The engine acquires a job without reading its old lock, so {@link JobLock} has to ask for
 * that. It need not for one of these that has never been updated.
 */
final class NewJobs {
  private static final int MAX_JOBS = 10_000;

  /** The oldest first, since other nodes may have taken those. */
  private final Set<String> ids = new LinkedHashSet<>();

  /** Takes the jobs of a transaction that is about to commit. */
  void note(DbEntityManager entities) {
    // The cache keeps all jobs under this class, and finds none by a subclass.
    for (AcquirableJobEntity job : entities.getCachedEntitiesByType(AcquirableJobEntity.class)) {
      if (job.getLockExpirationTime() == null && entities.getDbEntityCache().isTransient(job)) {
        add(job.getId());
      }
    }
  }

  /** Reports whether a job that a transaction is acquiring may have been locked before. */
  boolean mayHaveLock(DbEntityManager entities, String id) {
    return !remove(id)
        || entities.getCachedEntity(AcquirableJobEntity.class, id).getRevision() != 1;
  }

  private synchronized void add(String id) {
    ids.add(id);
    if (ids.size() > MAX_JOBS) {
      ids.remove(ids.iterator().next());
    }
  }

  private synchronized boolean remove(String id) {
    return ids.remove(id);
  }
}
