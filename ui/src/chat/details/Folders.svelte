<script lang="ts">
  import FolderPicker from '$lib/session/FolderPicker.svelte'
  import { baseName } from '$lib/session/labels'
  import Group from '$lib/ui/Group.svelte'
  import IconButton from '$lib/ui/IconButton.svelte'
  import ProblemNote from '$lib/ui/ProblemNote.svelte'
  import Row from '$lib/ui/Row.svelte'
  import { Task } from '$lib/ui/task.svelte'
  import Folder from '@lucide/svelte/icons/folder'
  import Plus from '@lucide/svelte/icons/plus'
  import X from '@lucide/svelte/icons/x'
  import type { Remote } from '../remote'
  import type { Session } from '../wire'

  const { remote, session }: { remote: Remote; session: Session } = $props()

  const task = new Task()
  const { dir, extra_dirs: extra = [] } = $derived(session.spec)
  let picking = $state(false)

  const keep = (extra_dirs: string[]) => task.run(() => remote.change({ extra_dirs }))

  function add(path: string) {
    picking = false
    return keep([...extra, path])
  }
</script>

<Group title="Folders" note="The agent gets a short brief of an added folder with your next prompt.">
  <Row icon={Folder} title={[baseName(dir), session.branch].filter(Boolean).join(' · ')} detail={dir} />
  {#each extra as path (path)}
    <Row icon={Folder} title={baseName(path)} detail={path}>
      <IconButton
        icon={X}
        label="Remove {baseName(path)}"
        onclick={() => keep(extra.filter((other) => other !== path))}
      />
    </Row>
  {/each}
  <Row icon={Plus} title="Add a folder" onclick={() => (picking = true)} />
</Group>
{#if task.problem}<ProblemNote problem={task.problem} />{/if}
<FolderPicker
  machine={remote.machine}
  open={picking}
  start={dir.replace(/\/[^/]*$/, '') || '/'}
  onpick={add}
  onclose={() => (picking = false)}
/>
