<script lang="ts">
  import GitPullRequest from '@lucide/svelte/icons/git-pull-request'
  import type { Slots } from '$lib/features/feature'
  import Group from '$lib/ui/Group.svelte'
  import Row from '$lib/ui/Row.svelte'
  import { forgesPath } from './forges'

  const { machine }: Slots['machineSettings'] = $props()
</script>

<Group>
  <Row title="Forges" detail="GitHub, Gitea and Forgejo" icon={GitPullRequest} href={forgesPath(machine)} />
</Group>
